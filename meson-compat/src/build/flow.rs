//! The cursor, and building ifs, loops, jumps and phis.

use spirv2nir::nir::{Cursor, Hint, If, Instr, Jump, Location, Loop};

use super::{Builder, Outcome, invalid, numbered};
use crate::pointers::{Char, In};
use crate::walk::Handle;
use crate::walk::code::ShapeDesc;

impl Builder<'_, '_> {
    fn if_node(&self, marker: Handle) -> Outcome<If> {
        self.inner.as_if(self.own(marker)?).ok_or_else(|| invalid("the operand is no marker of an if"))
    }

    fn loop_node(&self, marker: Handle) -> Outcome<Loop> {
        self.inner.as_loop(self.own(marker)?).ok_or_else(|| invalid("the operand is no marker of a loop"))
    }

    fn marker(&self, handle: Handle) -> Outcome<Instr> {
        Some(self.own(handle)?)
            .filter(|&instr| self.inner.as_marker(instr).is_some())
            .ok_or_else(|| invalid("the operand is no marker"))
    }

    fn cursor(&self, place: Place, instr: Handle) -> Outcome<Cursor> {
        Ok(match place {
            Place::Before => Cursor::Before(self.own(instr)?),
            Place::After => Cursor::After(self.own(instr)?),
            Place::BlockEnd => Cursor::BlockEnd(self.own(instr)?),
            Place::Start => self.check_outside_pass().map(|()| Cursor::After(Instr::START))?,
            Place::End => self.check_outside_pass().map(|()| Cursor::BlockEnd(Instr::END))?,
        })
    }
}

c_api! {
    enums {
        /// Where the cursor goes.
        Place "spirv2nir_cursor" "Cursor" {
            /// Just before an instruction or a marker.
            Before = 0,
            /// Just after one, and after any phis that follow it.
            After = 1,
            /// At the end of the block that a marker ends, before any jump.
            BlockEnd = 2,
            /// At the start of the function. The instruction is not read.
            Start = 3,
            /// At the end of the function, before any jump. The instruction is not read.
            End = 4,
        }
    }
    builder {
        /// Moves the cursor to a spirv2nir_cursor. New instructions take the source location of the one that is named.
        fn spirv2nir_set_cursor(b, place: u32, instr: Handle) {
            let place = numbered(place, "cursor", Place::from_number)?;
            b.cursor(place, instr).map(|cursor| b.inner.set_cursor(cursor))
        }

        /// The instruction or marker that the cursor is before, or 0 at the very end.
        fn spirv2nir_instr_after_cursor(b) -> Handle {
            Ok(if let Cursor::Before(instr) = b.inner.cursor() { b.handle(instr) } else { Handle::default() })
        }

        /// Sets the source location of what is built from now on. The file may be null.
        fn spirv2nir_set_location(b, file: In<Char>, line: u32, column: u32) {
            let location = Location::default().with_file(b.name(&file)?).with_line(line).with_column(column);
            b.inner.set_location(location);
            Ok(())
        }

        /// Inserts an empty if, puts the cursor in its then list, and gives the marker that opens it.
        fn spirv2nir_push_if(b, condition: Handle) -> Handle {
            let condition = b.value(condition)?;
            b.build(|b| b.push_if(condition).start())
        }

        /// Puts the cursor at the end of an if's else list. Any marker of an if or a loop stands for the whole.
        fn spirv2nir_push_else(b, node: Handle) {
            b.if_node(node).map(|node| b.inner.push_else(node))
        }

        /// Puts the cursor after an if.
        fn spirv2nir_pop_if(b, node: Handle) {
            b.if_node(node).map(|node| b.inner.pop_if(node))
        }

        /// A phi after an if of which neither list ends in a jump.
        fn spirv2nir_if_phi(b, node: Handle, then_value: Handle, else_value: Handle) -> Handle {
            let (node, then, otherwise) = (b.if_node(node)?, b.value(then_value)?, b.value(else_value)?);
            b.build(|b| b.if_phi(node, then, otherwise))
        }

        /// Inserts an empty loop, puts the cursor in its body, and gives the marker that opens it.
        fn spirv2nir_push_loop(b) -> Handle {
            b.build(|b| b.push_loop().start())
        }

        /// Puts the cursor at the end of a loop's continue list, which is added if there is none.
        fn spirv2nir_push_continue(b, node: Handle) {
            b.loop_node(node).map(|node| _ = b.inner.push_continue(node))
        }

        /// Puts the cursor after a loop.
        fn spirv2nir_pop_loop(b, node: Handle) {
            b.loop_node(node).map(|node| b.inner.pop_loop(node))
        }

        /// Gives a spirv2nir_hint on whether to flatten an if, or to unroll a loop.
        fn spirv2nir_set_hint(b, node: Handle, hint: u32) {
            let start = b.if_node(node).map(|node| node.start()).or_else(|_| b.loop_node(node).map(|node| node.start()))?;
            numbered(hint, "hint", Hint::from_number).map(|hint| b.edit().set_hint(start, hint))
        }

        /// A spirv2nir_jump. Nothing may follow it in its block.
        fn spirv2nir_build_jump(b, jump: u32) -> Handle {
            let jump = numbered(jump, "jump", Jump::from_number)?;
            b.build(|b| b.jump(jump))
        }

        /// A phi without values, just after a marker, wherever the cursor is.
        fn spirv2nir_build_phi(b, marker: Handle, shape: ShapeDesc) -> Handle {
            let (marker, shape) = (b.marker(marker)?, b.shape(shape)?);
            b.build(|b| b.phi(marker, shape, &[]))
        }

        /// Gives a phi its value for the predecessor that ends in `edge`: a jump, or else the marker that it runs into. For
        /// a loop's own phis, those are the loop's first and last marker. A value of 0 removes the edge.
        fn spirv2nir_set_phi_source(b, phi: Handle, edge: Handle, value: Handle) {
            let (instr, edge, value) = (b.own(phi)?, b.instr_or_removed(edge)?, value.given().map(|value| b.value(value)).transpose()?);
            let (phi, old) = b.inner.result(instr).zip(b.inner.as_phi(instr)).ok_or_else(|| invalid("the operand is no phi"))?;
            let incoming = Vec::from_iter(old.incoming().filter(|old| old.0 != edge).chain(value.map(|value| (edge, value))));
            value.map_or(Ok(()), |value| b.check_same_shape(phi, value))?;
            b.edit().set_incoming(phi, &incoming);
            Ok(())
        }

        /// Restores SSA form after jumps, ifs or loops were added or removed. Phis lose the edges that are gone and are
        /// undefined on new ones, and a use that its definition no longer dominates reads a new phi. All else must be valid.
        fn spirv2nir_repair_ssa(b) {
            b.check_outside_pass()?;
            b.inner.check_repairable()?;
            b.state.has_changed |= b.inner.repair_ssa();
            Ok(())
        }
    }
}
