//! Pens that draw on a canvas, sharp at any pixel ratio.

use super::dom::El;
use crate::plot::{FINENESS, Pen, Plotter};
use plotters_canvas::CanvasBackend;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

/// In device pixels. Some browsers draw nothing on a larger canvas.
const LONGEST_SIDE: f64 = 8192.0;

/// Clears a canvas of `size` CSS pixels, gives it `density` device pixels for each, and calls `draw`.
pub fn paint(canvas: &El, (width, height): (f64, f64), density: f64, draw: &mut dyn FnMut(&mut dyn Pen)) -> Option<()> {
    let canvas: &HtmlCanvasElement = canvas.0.unchecked_ref();
    let [across, down] = [width, height].map(|length| (length * density).round().clamp(1.0, LONGEST_SIDE));
    if [canvas.width(), canvas.height()] != [across as u32, down as u32] {
        canvas.set_width(across as u32);
        canvas.set_height(down as u32);
    }
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context.set_transform(across / width / FINENESS, 0.0, 0.0, down / height / FINENESS, 0.0, 0.0).ok()?;
    context.clear_rect(0.0, 0.0, width * FINENESS, height * FINENESS);
    context.set_line_cap("round");
    context.set_line_join("round");
    let set_dash = |lengths: &[f64]| drop(context.set_line_dash(&js_sys::Float64Array::from(lengths)));
    let backend = CanvasBackend::with_canvas_object(canvas.clone())?;
    draw(&mut Plotter { backend, text_scale: 1.0, set_dash: Some(&set_dash) });
    Some(())
}
