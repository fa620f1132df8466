//! The modal dialog, and the ways to take text or a file out of it.

pub mod earlier;
pub mod export;
pub mod lessons;
pub mod share;

use crate::web::action::{Action, button};
use crate::web::dom::{El, el, window};
use gloo_timers::callback::Timeout;
use js_sys::Array;
use wasm_bindgen::JsCast;
use web_sys::{Blob, BlobPropertyBag, HtmlDialogElement, HtmlTextAreaElement, Url};

/// The milliseconds for which a file stays available, since a browser may ask where to save it first.
const DOWNLOAD_TIME: u32 = 60_000;

pub struct Dialog {
    pub root: El,
}

impl Dialog {
    pub fn new() -> Self {
        Self { root: el("dialog").with("aria-labelledby", "dialog-title") }
    }

    fn native(&self) -> &HtmlDialogElement {
        self.root.0.unchecked_ref()
    }

    pub fn open(&self, title: &str, content: &[&El]) {
        self.root.0.set_text_content(None);
        self.root.add(
            &el("div.heading")
                .holding(&[&el("h2").with("id", "dialog-title").with_text(title), &button("", "Close", Action::Close)]),
        );
        content.iter().for_each(|part| self.root.add(part));
        let _ = self.native().show_modal();
    }

    pub fn is_open(&self) -> bool {
        self.native().open()
    }

    pub fn close(&self) {
        self.native().close();
        self.root.0.set_text_content(None);
    }
}

/// Text that can be selected, which works even where a sandbox forbids the clipboard and downloads.
pub fn copyable(name: &str, label: &str, text: &str) -> El {
    let field = el("textarea").with("id", name).with("readonly", "").with("rows", "2").with("spellcheck", "false");
    field.set_property("value", text);
    let copy = button("", "Copy", Action::Copy(name.into())).with("aria-label", &format!("Copy: {label}"));
    el("div.copyable").holding(&[
        &el("label").with("for", name).with_text(label),
        &field,
        &copy,
        &el("span").with("role", "status"),
    ])
}

pub fn copy(field: El) {
    field.focus();
    field.0.unchecked_ref::<HtmlTextAreaElement>().select();
    let clipboard = window().navigator().clipboard();
    let writing = (!clipboard.is_undefined()).then(|| clipboard.write_text(&field.value()));
    wasm_bindgen_futures::spawn_local(async move {
        let copied = match writing {
            Some(writing) => writing.await.is_ok(),
            None => false,
        };
        if let Some(status) = field.closest(".copyable").and_then(|parent| parent.find("[role=status]")) {
            status.set_text(if copied { "Copied." } else { "Selected: copy it with your keyboard or menu." });
        }
    });
}

pub fn download(name: &str, url: &str) {
    el("a").with("href", url).with("download", name).html().click();
}

pub fn download_text(name: &str, media_type: &str, text: &str) {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    if let Ok(url) = Blob::new_with_str_sequence_and_options(&Array::of1(&text.into()), &options)
        .and_then(|blob| Url::create_object_url_with_blob(&blob))
    {
        download(name, &url);
        Timeout::new(DOWNLOAD_TIME, move || drop(Url::revoke_object_url(&url))).forget();
    }
}
