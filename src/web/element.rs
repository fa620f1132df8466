//! Ties a `Lab` to its `<stepsize-lab>` element: listeners, observers, frames and events.

use super::dom::{El, window};
use super::lab::events::{EVENTS, handle, press_anywhere, release};
use super::lab::{Lab, Origin, Request, files};
use super::listener::Listener;
use crate::model::MODEL;
use crate::scenario::{Entries, file, last_given, migration};
use crate::view::display::LESSON;
use gloo_timers::callback::Timeout;
use std::cell::{Cell, RefCell};
use std::mem::take;
use std::rc::{Rc, Weak};
use std::task::{Poll, Waker};
use wasm_bindgen::prelude::*;
use web_sys::{CssStyleSheet, CustomEvent, CustomEventInit, EventTarget, ResizeObserver, ShadowRoot};

/// The milliseconds after the last key before a matrix or a formula is checked.
const TYPING: u32 = 200;

struct Mount {
    lab: RefCell<Lab>,
    typing: Cell<Option<Timeout>>,
    /// Wakes the task that runs the queries.
    waker: Cell<Option<Waker>>,
    frame: Cell<Option<i32>>,
    on_frame: Closure<dyn Fn()>,
    resizes: (ResizeObserver, Closure<dyn Fn()>),
    listeners: RefCell<Vec<Listener>>,
    /// Fires when the pixel ratio leaves the one that it was made for.
    zoom: RefCell<(f64, Option<Listener>)>,
}

impl Mount {
    /// Changes the lab, then tells the host and asks for a frame. Does nothing for an event that the lab's own change
    /// to the page has raised.
    fn with<T>(self: &Rc<Self>, change: impl FnOnce(&mut Lab) -> T) -> Option<T> {
        let result = change(&mut *self.lab.try_borrow_mut().ok()?);
        self.request_frame();
        self.follow_up();
        Some(result)
    }

    fn follow_up(self: &Rc<Self>) {
        self.wake();
        let Ok(mut lab) = self.lab.try_borrow_mut() else { return };
        take(&mut lab.requests).into_iter().for_each(|request| self.grant(request));
        let host = lab.host.clone();
        let outbox = take(&mut lab.outbox);
        // The host's listeners may change the lab.
        drop(lab);
        for (name, detail) in outbox {
            let init = CustomEventInit::new();
            init.set_detail(&detail);
            let _ = CustomEvent::new_with_event_init_dict(name, &init).and_then(|event| host.0.dispatch_event(&event));
        }
    }

    fn grant(self: &Rc<Self>, request: Request) {
        let weak = Rc::downgrade(self);
        match request {
            Request::Observe(element) => self.observe(&element),
            Request::EnterAfterPause => {
                let enter = move || _ = weak.upgrade().map(|mount| mount.with(Lab::enter));
                self.typing.set(Some(Timeout::new(TYPING, enter)));
            }
            Request::Read(file) => wasm_bindgen_futures::spawn_local(async move {
                let text = files::read(&file).await;
                if let Some(mount) = weak.upgrade() {
                    mount.with(|lab| files::open(lab, &file.name(), text));
                }
            }),
        }
    }

    fn wake(&self) {
        if let Some(waker) = self.waker.take() {
            waker.wake();
        }
    }

    fn request_frame(&self) {
        if self.frame.get().is_none() {
            self.frame.set(window().request_animation_frame(self.on_frame.as_ref().unchecked_ref()).ok());
        }
    }

    fn draw_frame(self: Rc<Self>) {
        self.frame.set(None);
        if self.lab.borrow_mut().frame() {
            self.request_frame();
        }
        let ratio = window().device_pixel_ratio();
        if self.zoom.borrow().0 != ratio {
            self.zoom.replace((ratio, self.on_media(&format!("(resolution: {ratio}dppx)"))));
        }
        self.follow_up();
    }

    fn on_media(self: &Rc<Self>, query: &str) -> Option<Listener> {
        Some(self.on(window().match_media(query).ok()??.as_ref(), "change", |lab, _| lab.outdate()))
    }

    fn on(self: &Rc<Self>, target: &EventTarget, name: &'static str, react: fn(&mut Lab, &web_sys::Event)) -> Listener {
        let weak = Rc::downgrade(self);
        // Capturing sees the events that do not bubble, too.
        let captures = name != "keydown";
        Listener::new(target, name, captures, move |event| {
            if let Some(mount) = weak.upgrade() {
                mount.with(|lab| react(lab, &event));
            }
        })
    }

    fn observe(&self, element: &El) {
        self.resizes.0.observe(&element.0);
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        if let Some(frame) = self.frame.get() {
            let _ = window().cancel_animation_frame(frame);
        }
        self.resizes.0.disconnect();
        self.wake();
        self.lab.get_mut().shell.root.0.remove();
    }
}

/// Runs the queries for as long as the element lives and can be seen.
async fn compute(mount: Weak<Mount>) {
    std::future::poll_fn(|context| {
        let Some(mount) = mount.upgrade() else { return Poll::Ready(()) };
        mount.waker.set(Some(context.waker().clone()));
        if mount.lab.borrow_mut().poll(context) {
            mount.request_frame();
        }
        Poll::Pending
    })
    .await;
}

/// What the custom element holds while it is in a document.
#[wasm_bindgen]
pub struct Mounted(Rc<Mount>);

#[wasm_bindgen]
impl Mounted {
    /// `settings` is JSON: the attributes, or if `is_assigned` the `scenario` property.
    /// With `is_page`, the element also reads and writes the URL.
    #[wasm_bindgen(constructor)]
    pub fn new(
        shadow: &ShadowRoot,
        settings: &str,
        is_assigned: bool,
        is_page: bool,
        address: String,
        script: JsValue,
    ) -> Result<Self, JsValue> {
        // A constructed sheet needs no inline style, which a host's security policy may forbid.
        let sheet = CssStyleSheet::new()?;
        sheet.replace_sync(include_str!("../../static/style.css"))?;
        js_sys::Reflect::set(shadow, &"adoptedStyleSheets".into(), &js_sys::Array::of1(&sheet))?;
        let lab = Lab::new(El(shadow.host()), Origin { address, script }, is_page);
        let root = lab.shell.root.clone();
        let panels = lab.panels.root.clone();
        shadow.append_child(&root.0)?;
        let mount = Rc::new_cyclic(|weak: &Weak<Mount>| {
            let callback = |react: fn(Rc<Mount>)| {
                let weak = weak.clone();
                Closure::<dyn Fn()>::new(move || weak.upgrade().map_or((), react))
            };
            let on_resize = callback(|mount| mount.request_frame());
            Mount {
                lab: lab.into(),
                typing: Cell::default(),
                waker: Cell::default(),
                frame: Cell::default(),
                on_frame: callback(Mount::draw_frame),
                resizes: (ResizeObserver::new(on_resize.as_ref().unchecked_ref()).unwrap_throw(), on_resize),
                listeners: RefCell::default(),
                zoom: RefCell::default(),
            }
        });
        let mut listeners: Vec<_> =
            EVENTS.into_iter().map(|name| mount.on(&root.0, name, |lab, event| _ = handle(lab, event))).collect();
        listeners.extend(mount.on_media("(prefers-color-scheme: dark)"));
        listeners.push(mount.on(&window(), "keydown", |lab, event| _ = press_anywhere(lab, event)));
        listeners.extend(["mouseup", "keyup"].map(|name| mount.on(&window(), name, |lab, _| release(lab))));
        listeners.push(mount.on(&window(), "resize", |lab, _| lab.outdate()));
        if is_page {
            listeners.push(mount.on(&window(), "popstate", |lab, _| lab.follow_address()));
            listeners.push(mount.on(&window(), "pagehide", |lab, _| lab.hurry()));
        }
        mount.listeners.replace(listeners);
        [root, panels].iter().for_each(|element| mount.observe(element));
        wasm_bindgen_futures::spawn_local(compute(Rc::downgrade(&mount)));
        let version = if is_assigned { migration::CURRENT } else { migration::FIRST };
        mount.with(|lab| lab.start(file::read("scenario", settings).map(|given| migration::assuming(version, given))));
        Ok(Self(mount))
    }

    /// Applies the attributes that `changed`, given `all` of them. A new model, lesson or version starts afresh from `all`.
    pub fn update(&self, changed: &str, all: &str) {
        let starts_afresh = |changes: &Entries| {
            [MODEL.key, LESSON.key, migration::KEY].iter().any(|key| last_given(changes, key).is_some())
        };
        let all = file::read("scenario", all).map(migration::saved);
        let version = all.as_ref().ok().and_then(|all| migration::read_version(last_given(all, migration::KEY)?).ok());
        self.0.with(|lab| match file::read("scenario", changed) {
            Ok(changes) if !starts_afresh(&changes) => {
                lab.change(migration::assuming(version.unwrap_or(migration::FIRST), changes));
            }
            _ => lab.replace(all),
        });
    }

    pub fn replace(&self, settings: &str) {
        self.0.with(|lab| match file::read("scenario", settings) {
            Ok(entries) => lab.navigate(entries),
            Err(error) => lab.refuse(error),
        });
    }

    pub fn settings(&self) -> JsValue {
        self.0.lab.try_borrow().map_or(JsValue::NULL, |lab| lab.settings())
    }

    pub fn plots(&self) -> JsValue {
        self.0.lab.try_borrow().map_or(JsValue::NULL, |lab| lab.plots())
    }
}
