//! Colours, after Okabe and Ito's colour-blind-safe set, adjusted for contrast on each background.

pub type Rgb = [u8; 3];

/// A quantity keeps its colour in every view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hue {
    Bias,
    Variance,
    /// The error of θₙ.
    Iterate,
    /// The error of the average.
    Average,
    /// Medians, quantiles and the extrapolated estimator.
    Accent,
    Neutral,
    Ink,
}

impl Hue {
    /// Distinct colours for things that are not quantities.
    pub fn nth(index: usize) -> Self {
        let cycle = [Self::Ink, Self::Variance, Self::Bias, Self::Average, Self::Iterate, Self::Accent, Self::Neutral];
        cycle[index % cycle.len()]
    }
}

#[derive(PartialEq)]
pub struct Palette {
    bias: Rgb,
    variance: Rgb,
    iterate: Rgb,
    average: Rgb,
    accent: Rgb,
    neutral: Rgb,
    ink: Rgb,
    pub paper: Rgb,
    pub grid: Rgb,
    pub text: Rgb,
}

const fn rgb(hex: u32) -> Rgb {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
}

pub const LIGHT: Palette = Palette {
    bias: rgb(0xd55e00),
    variance: rgb(0x0072b2),
    iterate: rgb(0x8e4bb0),
    average: rgb(0x00876a),
    accent: rgb(0xa87900),
    neutral: rgb(0x76808e),
    ink: rgb(0x1b2230),
    paper: rgb(0xffffff),
    grid: rgb(0xe6e9ee),
    text: rgb(0x505a69),
};

pub const DARK: Palette = Palette {
    bias: rgb(0xff9552),
    variance: rgb(0x5cb8f0),
    iterate: rgb(0xcb9aec),
    average: rgb(0x35d0a5),
    accent: rgb(0xf0cb4a),
    neutral: rgb(0x8f9aab),
    ink: rgb(0xe9edf4),
    paper: rgb(0x1a1f29),
    grid: rgb(0x2b3240),
    text: rgb(0xaab3c2),
};

impl Palette {
    pub fn of(&self, hue: Hue) -> Rgb {
        match hue {
            Hue::Bias => self.bias,
            Hue::Variance => self.variance,
            Hue::Iterate => self.iterate,
            Hue::Average => self.average,
            Hue::Accent => self.accent,
            Hue::Neutral => self.neutral,
            Hue::Ink => self.ink,
        }
    }
}

/// From bright to dark as `share` goes from 0 to 1, along viridis, so that it also reads in grey.
pub fn ramp(share: f64) -> Rgb {
    const STOPS: [u32; 6] = [0xfde725, 0x7ad151, 0x22a884, 0x2a788e, 0x414487, 0x440154];
    // Just short of the last stop, so that there is always a next one.
    let position = share.clamp(0.0, 1.0) * (STOPS.len() as f64 - 1.001);
    let from = rgb(STOPS[position as usize]);
    let to = rgb(STOPS[position as usize + 1]);
    [0, 1, 2].map(|k| (f64::from(from[k]) + (f64::from(to[k]) - f64::from(from[k])) * position.fract()) as u8)
}
