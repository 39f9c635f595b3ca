//! The flags that bring in users' shaders.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use vulkiln_app::{App, Context, ViewerOptions};
use vulkiln_shader::program::Channel;

use super::values;

#[derive(Args)]
#[command(next_help_heading = "Shaders")]
pub struct Shaders {
    /// Put a surface on the materials of this name, or on all; can be repeated
    #[arg(long, value_name = "[MATERIAL=]FILE", value_parser = PathBufValueParser::new().map(assignment))]
    surface: Vec<(Option<String>, PathBuf)>,
    /// Apply a post effect; repeat it for a chain, in order
    #[arg(long, value_name = "FILE")]
    post: Vec<PathBuf>,
    /// Set a uniform (0.5, true, 1,0.5,0, #ff8000) or a sampler's file; can be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::setting)]
    pub set: Vec<(String, String)>,
    /// What a toy's iChannel0 reads: a picture, another toy, `self` or `keyboard`
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().map(channel))]
    channel0: Option<Channel>,
    /// The same for iChannel1
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().map(channel))]
    channel1: Option<Channel>,
    /// The same for iChannel2
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().map(channel))]
    channel2: Option<Channel>,
    /// The same for iChannel3
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().map(channel))]
    channel3: Option<Channel>,
    /// The passes that one pixel or vertex may make through loops with no proven bound [default: 50000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    loop_budget: Option<u32>,
    /// The pixel whose printf is shown, from the top left [default: under the pointer, or the middle]
    #[arg(long, value_name = "X,Y", value_parser = values::pixel)]
    pub pixel: Option<[u32; 2]>,
}

impl Shaders {
    pub fn configure(&self, app: App) -> App {
        let app = self.loop_budget.into_iter().fold(app, App::loop_budget);
        self.pixel.into_iter().fold(app, |app, [x, y]| app.print_pixel(x, y))
    }

    pub fn choose(&self, options: &mut ViewerOptions) {
        options.surfaces.clone_from(&self.surface);
        options.effects.clone_from(&self.post);
        options.channels = [&self.channel0, &self.channel1, &self.channel2, &self.channel3].map(Clone::clone);
    }

    pub fn preset(&self, context: &mut Context) {
        self.set.iter().for_each(|(name, value)| context.pipelines.preset(name, value));
    }
}

/// Both a material's name and a path may have `=` in them, so the reading that names a file wins.
fn assignment(word: PathBuf) -> (Option<String>, PathBuf) {
    let text = word.to_str().filter(|_| !word.exists()).unwrap_or_default();
    let readings = text.match_indices('=').map(|(at, _)| (&text[..at], &text[at + 1..]));
    match readings.clone().find(|(_, file)| Path::new(file).exists()).or(readings.into_iter().next()) {
        Some((material, file)) => (Some(material.to_owned()), file.into()),
        None => (None, word),
    }
}

fn channel(word: PathBuf) -> Channel {
    match word.to_str() {
        Some("self") => Channel::Own,
        Some("keyboard") => Channel::Keyboard,
        _ => Channel::File(word),
    }
}
