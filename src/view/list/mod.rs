//! The views on offer, in the order of their tabs.

macro_rules! views {
    ($($name:ident)*) => {
        $(mod $name;)*
        pub static VIEWS: &[&super::View] = &[$(&$name::VIEW),*];
    };
}

views! {
    overview
    tune
    split
    paths
    distribution
    bias
    cancel
    moments
    noise
    compare
    memory
    figures
    model
}
