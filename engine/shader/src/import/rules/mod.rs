//! Vulkan's rules on a module as a whole. GLSL meets them in the checker; what is imported has to be asked.

mod code;
mod interface;
mod layout;
mod modes;

use super::{Importer, Outcome};

impl Importer<'_> {
    pub(super) fn check_rules(&mut self) -> Outcome {
        self.at = self.entry.offset;
        modes::check(self.module)?;
        let (mut interface, mut layouts) = (interface::Interface::default(), layout::Layouts::default());
        for (global, &at) in self.module.globals.values().iter().zip(&self.global_offsets) {
            self.at = at;
            interface.add(self.module, global)?;
            layouts.check_global(&self.module.types, global, self.options.spirv())?;
        }
        self.at = self.entry.offset;
        let mut blocks = Vec::from_iter(self.referents.values().copied());
        blocks.sort_unstable();
        blocks.into_iter().try_for_each(|block| layouts.check_block(&self.module.types, block, true))
    }
}
