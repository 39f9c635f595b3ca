//! Pictures drawn on a real driver, under validation, against values worked out from theory.

mod effects;
mod environment;
mod geometry;
mod lifetime;
mod lights;
mod materials;
mod output;
mod shadows;
mod studio;
