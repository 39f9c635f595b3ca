//! What a run had to say.

use vulkiln_shader::Location;

use crate::Fault;

/// The prints and failed assertions of a run. In a stage, as on the GPU, a failed assertion stops nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The first [`Report::MAX_PRINTS`]. Those of one invocation are in order.
    pub prints: Vec<Print>,
    /// Whether more was printed.
    pub dropped: bool,
    /// The first failure of each assertion.
    pub failures: Vec<Fault>,
}

/// One `printf`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Print {
    /// Where it stands.
    pub location: Location,
    /// What it says.
    pub text: String,
    /// As [`Fault::invocation`].
    pub invocation: [u32; 3],
}

impl Report {
    /// How many prints a run keeps.
    pub const MAX_PRINTS: usize = 1000;

    /// Whether a print that is about to be made can be kept.
    pub(crate) fn has_room(&mut self) -> bool {
        self.dropped |= self.prints.len() >= Self::MAX_PRINTS;
        !self.dropped
    }

    pub(crate) fn append(&mut self, later: Report) {
        for print in later.prints {
            if self.has_room() {
                self.prints.push(print);
            }
        }
        self.dropped |= later.dropped;
        for failure in later.failures {
            if self.failures.iter().all(|known| known.place() != failure.place()) {
                self.failures.push(failure);
            }
        }
    }
}
