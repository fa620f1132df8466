//! The only code that touches the browser: the element, its worker pool and the script interface.

mod action;
mod canvas;
mod choices;
mod dialog;
mod dom;
mod element;
mod lab;
mod listener;
mod page;
mod pool;
mod script;
mod values;
