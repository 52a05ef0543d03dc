//! Functions that a library exports, and those that a module imports.

use nir::Linkage;
use spirv::{Decoration, LinkageType};

use crate::fault::Result;
use crate::translator::Translator;
use crate::words::Text;

impl Translator<'_> {
    /// Queues every function that the module exports.
    pub(super) fn reach_exports(&mut self) -> Result {
        for index in 0..self.functions.list.len() as u32 {
            let function = &self.functions.list[index as usize];
            self.at = function.words.start;
            if self.symbol(index).is_some_and(|(_, linkage)| linkage == Linkage::Export) {
                self.reach(index)?;
            }
        }
        self.at = 0;
        ensure!(!self.functions.reached.is_empty(), EntryPoint, "the module exports no function");
        Ok(())
    }

    /// The name and linkage that a function has in the IR. Only a library exports anything.
    pub(super) fn name_and_linkage(&mut self, index: u32) -> (nir::Name, Linkage) {
        match self.symbol(index) {
            Some((name, linkage)) if linkage == Linkage::Import || self.options.switches.library => {
                (self.b.shader_mut().add_packed_text(name.0), linkage)
            }
            _ => (self.name_of(self.functions.list[index as usize].id), Linkage::Internal),
        }
    }
}

impl<'a> Translator<'a> {
    fn symbol(&self, index: u32) -> Option<(Text<'a>, Linkage)> {
        let function = &self.functions.list[index as usize];
        let (name, kind) = Text::split(self.decoration(function.id, Decoration::LinkageAttributes)?);
        match (kind == [LinkageType::Import as u32], function.blocks.is_empty()) {
            (true, true) => Some((name, Linkage::Import)),
            (false, false) => Some((name, Linkage::Export)),
            _ => None,
        }
    }
}
