//! The WebAssembly module: the library's exports, linked as a program so that link-time optimisation applies.

use stepsize_lab as _;

fn main() {}
