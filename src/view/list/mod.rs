//! The views on offer, in the order of their tabs.

mod bias;
mod cancel;
mod compare;
mod distribution;
mod figures;
mod fit;
mod interval;
mod memory;
mod model;
mod moments;
mod noise;
mod overview;
mod paths;
mod split;
mod tune;

pub static VIEWS: &[&super::View] = &[
    &overview::VIEW,
    &tune::VIEW,
    &split::VIEW,
    &paths::VIEW,
    &distribution::VIEW,
    &interval::VIEW,
    &bias::VIEW,
    &cancel::VIEW,
    &moments::VIEW,
    &noise::VIEW,
    &compare::VIEW,
    &memory::VIEW,
    &figures::VIEW,
    &fit::VIEW,
    &model::VIEW,
];
