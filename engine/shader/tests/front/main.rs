//! Tests of the preprocessor and of diagnostics.

mod cases;
