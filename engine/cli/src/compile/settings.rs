//! The flags for settings that glslc lacks.

use vulkiln_shader::Options;
use vulkiln_shader::settings::{Capability, DestinationRead, FeedbackBuffer};

use super::arguments::{Usage, choose, invalid};

/// The options with a flag applied, or `None` if it is not one of these.
pub fn apply(options: &Options, argument: &str) -> Result<Option<Options>, Usage> {
    let (options, (flag, value)) = (options.clone(), argument.split_once('=').unwrap_or((argument, "")));
    let wanted = |wanted| invalid(flag, value, wanted);
    Ok(Some(match flag {
        "-finline-threshold" => options.inline_threshold(value.parse().map_err(|_| wanted("a number"))?),
        "-ftexture-bias" => {
            let bias = value.parse().ok().filter(|bias: &f32| bias.abs() <= 16.0);
            options.texture_bias(bias.ok_or_else(|| wanted("a number from -16 to 16"))?)
        }
        "-fcapability" => {
            let (capability, value) = capability(flag, value)?;
            options.capability(capability, value)
        }
        "-ftarget-size" => {
            let [set, binding, offset] = numbers(value).ok_or_else(|| wanted("SET,BINDING,OFFSET"))?;
            options.target_size_at(set, binding, offset)
        }
        "-fadded-bindings" => {
            let [set, first] = numbers(value).ok_or_else(|| wanted("SET,BINDING"))?;
            options.added_bindings(set, first)
        }
        "-ffeedback" => {
            let buffers = value.split('/').map(feedback_buffer).collect::<Option<Vec<_>>>();
            options.feedback(buffers.ok_or_else(|| wanted("buffers such as gl_Position,+4,speed:48/2"))?)
        }
        "-fdestination-read" => {
            let ways = [("copy", DestinationRead::Copy), ("attachment", DestinationRead::Attachment)];
            options.destination_read(choose(flag, value, &ways)?)
        }
        _ => match argument {
            "-fflip-frag-y" => options.flip_frag_y(true),
            "-finvert-frag-w" => options.invert_frag_w(true),
            "-fhigh-precision" => options.force_high_precision(true),
            "-fallow-narrowing" => options.allow_narrowing(true),
            "-fkeep-dead-functions" => options.keep_dead_functions(true),
            "-fzero-initialize" => options.zero_initialize(true),
            "-fverify" => options.verify(true),
            _ => return Ok(None),
        },
    }))
}

fn numbers<const COUNT: usize>(text: &str) -> Option<[u32; COUNT]> {
    let number = |word: &str| word.trim().parse().ok().filter(|&number| number <= i32::MAX.cast_unsigned());
    text.split(',').map(number).collect::<Option<Vec<u32>>>()?.try_into().ok()
}

/// Names, locations and `+BYTES` to skip, and then perhaps `:STRIDE`.
fn feedback_buffer(text: &str) -> Option<FeedbackBuffer> {
    let (list, empty) = match text.split_once(':') {
        Some((list, stride)) => (list, FeedbackBuffer::new().stride(stride.trim().parse().ok()?)),
        None => (text, FeedbackBuffer::new()),
    };
    list.split_terminator(',').map(str::trim).try_fold(empty, |buffer, word| {
        Some(match word.chars().next()? {
            '+' => buffer.skip(word.parse().ok()?),
            '0'..='9' => buffer.location(word.parse().ok()?),
            _ => buffer.output(word),
        })
    })
}

/// `NAME=VALUE`, where the name may leave out `vulkiln_`.
fn capability(flag: &str, text: &str) -> Result<(Capability, u32), Usage> {
    let short = |name| str::trim_start_matches(name, "vulkiln_");
    let (name, value) = text.split_once('=').ok_or_else(|| invalid(flag, text, "NAME=VALUE"))?;
    let names: Vec<_> = Capability::ALL.iter().map(|&capability| (short(capability.name()), capability)).collect();
    let capability = choose(flag, short(name), &names)?;
    let value = if capability.is_flag() {
        choose(name, value, &[("true", 1), ("false", 0), ("1", 1), ("0", 0)])?
    } else {
        value.parse().map_err(|_| invalid(name, value, "a number"))?
    };
    Ok((capability, value))
}
