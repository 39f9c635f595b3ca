//! `--trace`: the engine's spans, in Chrome's trace format.

use std::fs::File;
use std::path::Path;

use tracing_chrome::{ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;
use vulkiln_app::{Error, Result};

/// The file is whole once the guard is dropped.
pub fn start(path: &Path) -> Result<FlushGuard> {
    let file = File::create(path).map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display())))?;
    let (layer, guard) = ChromeLayerBuilder::new().writer(file).include_args(true).include_locations(false).build();
    let ours = Targets::new().with_target("vulkiln", LevelFilter::INFO);
    tracing_subscriber::registry().with(layer).with(ours).try_init()?;
    Ok(guard)
}
