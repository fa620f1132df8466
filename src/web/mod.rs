//! The only code that touches the browser: the element, its worker pool and the script interface.

mod address;
mod canvas;
mod controls;
mod dialog;
mod dom;
mod element;
mod events;
mod export;
mod lab;
mod lessons;
mod objects;
mod panel;
mod panels;
mod pool;
mod script;
mod share;
mod shell;
mod tooltip;
mod widget;
