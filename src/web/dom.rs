//! A small builder for elements. Text only ever enters the page as text nodes and attribute values.

use crate::plot::markup::{self, Node};
use crate::view::glossary;
use js_sys::Reflect;
use wasm_bindgen::prelude::*;
use web_sys::{Document, Element, HtmlElement, Window};

pub fn window() -> Window {
    js_sys::global().unchecked_into()
}

/// The page that holds this one in a frame, if any does.
pub fn framing_window() -> Option<Window> {
    window().parent().ok()?.filter(|parent| *parent != window())
}

fn document() -> Document {
    window().document().unwrap_throw()
}

/// Milliseconds, from some fixed moment.
pub fn now() -> f64 {
    window().performance().unwrap_throw().now()
}

pub fn media_matches(query: &str) -> bool {
    window().match_media(query).ok().flatten().is_some_and(|list| list.matches())
}

/// The DOM calls below fail only on malformed names, and all names are constants; so their results are dropped.
#[derive(Clone, PartialEq)]
pub struct El(pub Element);

/// `"button.primary"` is a button of the class `primary`.
pub fn el(description: &str) -> El {
    let (tag, classes) = description.split_once('.').unwrap_or((description, ""));
    let element = El(document().create_element(tag).unwrap_throw());
    if classes.is_empty() { element } else { element.with("class", &classes.replace('.', " ")) }
}

pub fn math(tag: &str) -> El {
    El(document().create_element_ns(Some("http://www.w3.org/1998/Math/MathML"), tag).unwrap_throw())
}

impl El {
    pub fn set(&self, name: &str, value: &str) {
        let _ = self.0.set_attribute(name, value);
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.0.get_attribute(name)
    }

    pub fn flag(&self, name: &str, on: bool) {
        let _ = self.0.toggle_attribute_with_force(name, on);
    }

    pub fn show(&self, shown: bool) {
        self.flag("hidden", !shown);
    }

    pub fn style(&self, property: &str, value: &str) {
        let _ = self.html().style().set_property(property, value);
    }

    pub fn html(&self) -> &HtmlElement {
        self.0.unchecked_ref()
    }

    pub fn property(&self, name: &str) -> JsValue {
        Reflect::get(&self.0, &name.into()).unwrap_or_default()
    }

    pub fn set_property(&self, name: &str, value: impl Into<JsValue>) {
        let _ = Reflect::set(&self.0, &name.into(), &value.into());
    }

    /// What a field, slider or menu holds.
    pub fn value(&self) -> String {
        self.property("value").as_string().unwrap_or_default()
    }

    pub fn find(&self, selector: &str) -> Option<Self> {
        self.0.query_selector(selector).ok()?.map(Self)
    }

    pub fn closest(&self, selector: &str) -> Option<Self> {
        self.0.closest(selector).ok()?.map(Self)
    }

    pub fn add(&self, child: &Self) {
        let _ = self.0.append_child(&child.0);
    }

    pub fn set_text(&self, text: &str) {
        if self.0.text_content().as_deref() != Some(text) {
            self.0.set_text_content(Some(text));
        }
    }

    /// Replaces the children by those that `build` adds, unless `content` is what they were last built from.
    /// A focused child is replaced by the one with the same id.
    pub fn rebuild(&self, content: &str, build: impl FnOnce(&Self)) {
        if self.property("builtFrom").as_string().as_deref() != Some(content) {
            let focused = self.find("[id]:focus").and_then(|focused| focused.get("id"));
            self.set_property("builtFrom", content);
            self.0.set_text_content(None);
            build(self);
            if let Some(same) = focused.and_then(|id| self.find(&format!("[id='{id}']"))) {
                same.focus();
            }
        }
    }

    /// Makes these the children. Those that stay in order are not touched, so typing or a drag in them goes on.
    pub fn set_children(&self, children: &[&Self]) {
        let present: Vec<Self> = self.children().collect();
        present.iter().filter(|child| !children.contains(child)).for_each(|child| child.0.remove());
        let mut next = self.0.first_element_child();
        for child in children {
            if next.as_ref() == Some(&child.0) {
                next = child.0.next_element_sibling();
            } else {
                let _ = self.0.insert_before(&child.0, next.as_deref());
            }
        }
    }

    pub fn children(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.0.first_element_child(), Element::next_element_sibling).map(Self)
    }

    pub fn focus(&self) {
        let _ = self.html().focus();
    }

    pub fn set_markup(&self, text: &str) {
        self.rebuild(text, |parent| parent.add_markup(text));
    }

    /// Formulas explain their symbols. Inside a control the control does so, since it takes the focus.
    fn add_markup(&self, text: &str) {
        let nodes = markup::parse(text);
        let is_control = matches!(self.0.local_name().as_str(), "button" | "label");
        for node in &nodes {
            let Some(formula) = self.add_node(node) else { continue };
            // MathML does not count towards a control's name.
            if is_control {
                formula.set("aria-hidden", "true");
                self.add(&el("span.spoken").with_text(&node.plain()));
            }
            let tip = glossary::explain(std::slice::from_ref(node)).join("\n");
            if !tip.is_empty() && !is_control {
                formula.with("data-tip", &tip).set("tabindex", "0");
            }
        }
        let tip = glossary::explain(&nodes).join("\n");
        if is_control && !tip.is_empty() {
            self.set("data-tip", &tip);
        }
    }

    fn add_node(&self, node: &Node) -> Option<Self> {
        let child = match node {
            Node::Text(text) => return self.0.append_with_str_1(text).ok().and(None),
            Node::Token("mo", text) if text != "‾" => math("mo").with("stretchy", "false").with_text(text),
            Node::Token(tag, text) => math(tag).with_text(text),
            Node::Element(tag, parts) => {
                let element = if *tag == "mover" { math(tag).with("accent", "true") } else { math(tag) };
                parts.iter().for_each(|part| drop(element.add_node(part)));
                element
            }
        };
        self.add(&child);
        Some(child)
    }

    pub fn with(self, name: &str, value: &str) -> Self {
        self.set(name, value);
        self
    }

    pub fn with_text(self, text: &str) -> Self {
        self.0.set_text_content(Some(text));
        self
    }

    pub fn with_markup(self, text: &str) -> Self {
        self.add_markup(text);
        self
    }

    pub fn holding(self, children: &[&Self]) -> Self {
        children.iter().for_each(|child| self.add(child));
        self
    }
}
