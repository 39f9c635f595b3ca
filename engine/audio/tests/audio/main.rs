//! Listens to the mixed samples.

mod files;
mod listening;
mod mixing;
mod music;
mod space;
