//! What only some stages have. A function of a guest or a module serves many stages, so its needs are checked only
//! when `main` reaches it.

use super::Checker;
use crate::Stage;
use crate::extension::Extension;
use crate::names::Symbol;
use crate::source::Span;
use crate::stage::Stages;
use crate::tree::{Need, Restriction};

impl Checker<'_> {
    /// Whether this is one of the stages; if not, says so.
    #[inline]
    pub(super) fn require_stage(&mut self, stages: Stages, span: Span, name: Symbol) -> bool {
        stages == Stages::ALL || self.restrict(Restriction { need: Need::Stage(stages), span, name })
    }

    /// Whether neighbouring invocations exist to take derivatives from.
    pub(super) fn has_derivatives(&self) -> bool {
        self.stage == Stage::Fragment
            || matches!(self.stage, Stage::Compute | Stage::Task | Stage::Mesh)
                && self.extensions.contains(Extension::KhrComputeShaderDerivatives)
    }

    pub(super) fn require_derivatives(&mut self, name: Symbol) -> bool {
        self.restrict(Restriction { need: Need::Derivative, span: self.at, name })
    }

    fn defers_restrictions(&self) -> bool {
        self.function.is_some() && (self.is_module || self.host.is_some())
    }

    /// Whether the stage meets the need, or that is left for later; if neither, says so.
    pub(super) fn restrict(&mut self, restriction: Restriction) -> bool {
        let Restriction { need, span, name } = restriction;
        if self.defers_restrictions() {
            self.tree.restrictions.push(restriction);
            return true;
        }
        if need == Need::Derivative {
            self.modes.derivative.get_or_insert(span);
        }
        let stages = match need {
            Need::Stage(stages) if stages.contains(self.stage) => return true,
            Need::Stage(stages) => stages,
            _ if self.has_derivatives() => return true,
            Need::Derivative => Stages::of(&[Stage::Fragment]),
            Need::Bias => {
                self.error(
                    span,
                    "a bias or clamp needs derivatives, which only fragment shaders have; use `textureLod`",
                );
                return false;
            }
        };
        let (name, stage) = (self.text(name), self.stage);
        self.error(span, format!("`{name}` is not available in {stage} shaders"))
            .note(format!("it belongs to {stages} shaders"));
        false
    }
}
