//! The models on offer, in the order of the menu.

macro_rules! models {
    ($($name:ident)*) => {
        $(mod $name;)*
        pub static MODELS: &[&super::Spec] = &[$(&$name::SPEC),*];
    };
}

models! {
    paper
    additive
    least_squares
    curved_sgd
    td
    random_walk
    boyan
    baird
    q_learning
    feedback
    linear
    custom_td
    formula
}
