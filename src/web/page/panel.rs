//! One plot on the page: its title, legend, canvas and read-out.

use super::legend::Legend;
use super::look::Look;
use crate::plot::{Frame, Plot, markup, readout::Readout};
use crate::web::action::{Action, button};
use crate::web::canvas::paint;
use crate::web::dom::{El, el};

/// How much larger than need be a y axis may stay: a logarithmic one, and a linear one.
const SLACK_DECADES: f64 = 1.0;
const SLACK_SHARE: f64 = 0.6;

/// In heights of the axis. It jumps if it is too near to be seen moving, or too far to be followed.
const GLIDING_DISTANCES: std::ops::Range<f64> = 0.01..5.0;
/// The share of the remaining way that it goes in each frame.
const GLIDE_SHARE: f64 = 0.4;

/// How many points Page Up and Page Down move the read-out by.
const PAGE_OF_STOPS: isize = 10;

pub struct PlotPanel {
    pub root: El,
    /// With the axes that are on show.
    pub plot: Plot,
    /// The y range that the axis is gliding to.
    target: [f64; 2],
    drawn: Option<(Look, (f64, f64))>,
    /// The place being read, as shares of the canvas.
    cursor: Option<(f64, f64)>,
    title: El,
    export: El,
    pub legend: Legend,
    stage: El,
    canvas: El,
    excuse: El,
    readout: El,
}

impl PlotPanel {
    pub fn new(plot: Plot, index: usize) -> Self {
        let legend = Legend::new(index);
        let [title, canvas, excuse, rule] = ["h2", "canvas", "p.excuse", "div.rule"].map(el);
        let readout = el("div.readout").with("role", "status");
        canvas.set("role", "img");
        let stage = el("div.stage")
            .with("tabindex", "0")
            .with("role", "application")
            .with("aria-roledescription", "plot")
            .holding(&[&canvas, &excuse, &rule, &readout]);
        let export = button(".quiet.export", "Data", Action::Export).with("aria-haspopup", "dialog");
        let root = el("section.card.plot").with("data-panel", &index.to_string()).with("data-plot", &plot.id);
        let root = root.holding(&[&el("div.heading").holding(&[&title, &export]), &legend.root, &stage]);
        Self {
            root,
            target: plot.y.range,
            plot,
            drawn: None,
            cursor: None,
            title,
            export,
            legend,
            stage,
            canvas,
            excuse,
            readout,
        }
    }

    /// Takes a new version of the plot. Its y axis keeps still while the new range fits it without much slack.
    pub fn update(&mut self, mut plot: Plot, same_model: bool) {
        let [low, high] = plot.y.range;
        let [old_low, old_high] = self.target;
        let continues = same_model
            && plot.y.label == self.plot.y.label
            && plot.excuse.is_none()
            && self.plot.excuse.is_none()
            && plot.heat.is_none();
        let slack = if plot.y.log { SLACK_DECADES } else { SLACK_SHARE * (high - low) };
        let awaited = plot.series.iter().any(|series| series.pending);
        let fits = low >= old_low && high <= old_high;
        let is_snug = old_high - old_low <= high - low + slack;
        if !(continues && fits && (awaited || is_snug)) {
            self.target = plot.y.range;
        }
        if same_model {
            plot.remember(&self.plot);
        }
        plot.y.range = if continues { self.plot.y.range } else { self.target };
        if plot != self.plot {
            self.plot = plot;
            self.drawn = None;
        }
    }

    /// Marks everything as belonging to earlier settings.
    pub fn outdate(&mut self) {
        self.plot.series.iter_mut().for_each(|series| series.stale = true);
        self.plot.heat.iter_mut().for_each(|heat| heat.stale = true);
        self.drawn = None;
    }

    /// Brings the title and legend up to date.
    pub fn label(&self, look: Look) {
        let plot = &self.plot;
        let title = markup::plain(&self.plot.title);
        self.title.set_markup(&plot.title);
        self.root.style("--span", &plot.width.to_string());
        self.root.flag("data-excused", plot.excuse.is_some());
        self.export.set("aria-label", &format!("Data and export: {title}"));
        let adopting = if plot.picks.is_some() { ", and Enter adopts a point" } else { "" };
        self.stage.set("aria-label", &format!("{title}. The arrow keys read its values{adopting}."));
        self.stage.flag("data-picks", plot.picks.is_some());
        self.excuse.set_markup(plot.excuse.as_deref().unwrap_or_default());
        self.canvas.set("aria-label", &plot.summary());
        self.legend.show(plot, look);
    }

    pub fn size(&self) -> (f64, f64) {
        (self.stage.0.client_width().into(), self.stage.0.client_height().into())
    }

    /// Whether anything has changed since it was drawn, or its axis is still moving.
    pub fn is_due(&self, look: Look, size: (f64, f64)) -> bool {
        self.plot.y.range != self.target || self.drawn != Some((look, size))
    }

    pub fn draw(&mut self, look: Look, size: (f64, f64)) {
        let range = self.plot.y.range;
        let target = self.target;
        let distance = ((range[0] - target[0]).abs() + (range[1] - target[1]).abs()) / (target[1] - target[0]);
        let glides = look.animated && GLIDING_DISTANCES.contains(&distance);
        self.plot.y.range =
            if glides { [0, 1].map(|end| range[end] + GLIDE_SHARE * (target[end] - range[end])) } else { target };
        let frame = Frame::new(&self.plot, 0.0, size);
        paint(&self.canvas, size, look.density, &mut |pen| self.plot.draw(pen, &frame, look.palette));
        self.drawn = Some((look, size));
        self.read();
    }

    /// Follows a pointer at these client coordinates, or lets go.
    pub fn point(&mut self, client: Option<(f64, f64)>) {
        let bounds = self.stage.0.get_bounding_client_rect();
        self.cursor = client.map(|(x, y)| ((x - bounds.left()) / bounds.width(), (y - bounds.top()) / bounds.height()));
        self.read();
    }

    /// Moves the read-out by a key. Says whether the key was one of its own.
    pub fn press(&mut self, key: &str) -> bool {
        let Some((_, (width, height))) = self.drawn else { return false };
        let stops = self.plot.stops(&Frame::new(&self.plot, 0.0, (width, height)));
        let gap = |index: &usize, (x, y): (f64, f64)| (stops[*index].0 - x * width).hypot(stops[*index].1 - y * height);
        let here =
            self.cursor.and_then(|cursor| (0..stops.len()).min_by(|a, b| gap(a, cursor).total_cmp(&gap(b, cursor))));
        let leap = self.plot.heat.as_ref().map_or(PAGE_OF_STOPS, |heat| heat.side as isize);
        let by = match key {
            "ArrowLeft" => -1,
            "ArrowRight" => 1,
            "ArrowDown" | "PageDown" => -leap,
            "ArrowUp" | "PageUp" => leap,
            "Home" => isize::MIN,
            "End" => isize::MAX,
            _ => return false,
        };
        let index = here.map_or(if key == "End" { usize::MAX } else { 0 }, |here| here.saturating_add_signed(by));
        self.cursor = stops.get(index).or(stops.last()).map(|(x, y)| (x / width, y / height));
        self.read();
        true
    }

    fn reading(&self) -> Option<(Frame, Readout)> {
        let (_, size) = self.drawn?;
        let (x, y) = self.cursor?;
        let frame = Frame::new(&self.plot, 0.0, size);
        Some((frame, self.plot.read(&frame, (x * size.0, y * size.1))?))
    }

    /// The settings at the read-out, for a plot that offers them.
    pub fn picked(&self) -> Option<[(&'static str, f64); 2]> {
        let [x_key, y_key] = self.plot.picks?;
        let (_, readout) = self.reading()?;
        Some([
            (x_key, self.plot.x.value(readout.at.0)),
            (y_key, crate::math::significant(self.plot.y.value(readout.at.1), 3)),
        ])
    }

    fn read(&self) {
        let reading = self.reading().zip(self.drawn);
        self.stage.flag("data-reading", reading.is_some());
        let Some(((frame, readout), (look, (width, _)))) = reading else { return self.readout.rebuild("", |_| ()) };
        let (x, y) = frame.inside(frame.pixel(readout.at.0, readout.at.1));
        for (name, pixels) in [("--x", x), ("--y", y), ("--top", frame.top), ("--height", frame.bottom - frame.top)] {
            self.stage.style(name, &format!("{pixels:.1}px"));
        }
        self.readout.flag("data-left", x > width / 2.0);
        let content: String = readout
            .lines
            .iter()
            .flat_map(|(name, value, _)| [name.as_str(), value])
            .chain([readout.heading.as_str()])
            .collect();
        self.readout.rebuild(&content, |parent| {
            parent.add(&el("strong").with_text(&readout.heading));
            for (name, value, hue) in &readout.lines {
                let [red, green, blue] = look.palette.of(*hue);
                let line = el("div");
                line.style("--hue", &format!("rgb({red} {green} {blue})"));
                parent.add(&line.holding(&[&el("span").with_text(name), &el("b").with_text(&format!(" {value}"))]));
            }
        });
    }
}
