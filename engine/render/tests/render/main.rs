//! Pictures drawn on a real driver, under validation, against values worked out from theory.

mod canvas;
mod canvas_easel;
mod canvas_programs;
mod comings;
mod culling;
mod edits;
mod effects;
mod environment;
mod geometry;
mod library;
mod lifetime;
mod lights;
mod lines;
mod materials;
mod output;
mod particles;
mod playground;
mod post;
mod programs;
mod shadows;
mod shots;
mod studio;
mod surfaces;
mod toys;
