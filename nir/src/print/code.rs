//! Prints a function's code as nested blocks, ifs and loops, with its values and blocks numbered in order.

use std::fmt::{self, Display, Formatter};

use super::names::{comment, short_text};
use super::{Annotate, Printer, show};
use crate::analysis::{BlockId, Cfg};
use crate::{Body, Instr, Location, Marker, Shape, Value};

/// Deeper code is indented no further, because the text would be quadratic in the depth.
const MAX_INDENT: usize = 24;

/// A body with its values and blocks numbered in order. It need not be valid.
pub(crate) struct Code<'a> {
    pub(super) printer: &'a Printer<'a>,
    pub(super) body: &'a Body,
    /// The number of each live value, and the block of each live instruction.
    numbers: Vec<Option<(u32, BlockId)>>,
    /// The width of the highest value's number.
    pub(super) digits: usize,
}

/// The instructions in order. It ends even if the links of an invalid body form a cycle.
pub(crate) fn listed(body: &Body) -> impl Iterator<Item = Instr> + '_ {
    body.instrs().take(body.bound())
}

impl Printer<'_> {
    pub(crate) fn code<'a>(&'a self, body: &'a Body) -> Code<'a> {
        let mut numbers = vec![None; body.bound()];
        let (mut values, mut block) = (0u32, BlockId::ENTRY);
        for instr in listed(body) {
            numbers[instr.index()] = Some((values, block));
            values += u32::from(body.result(instr).is_some());
            block.0 += u32::from(body.as_marker(instr).is_some());
        }
        Code { printer: self, body, numbers, digits: values.saturating_sub(1).max(1).ilog10() as usize + 1 }
    }
}

impl Code<'_> {
    /// The printed number of a value, or `None` if it is not in the list.
    pub(super) fn number(&self, value: Value) -> Option<u32> {
        let (number, _) = (*self.numbers.get(value.index())?)?;
        self.body.result(value.instr()).map(|_| number)
    }

    /// The shape of a source, or [`Shape::NONE`] if it names no value in the list.
    pub(super) fn source_shape(&self, value: Value) -> Shape {
        self.number(value).map_or(Shape::NONE, |_| self.body.shape(value))
    }

    /// The block that holds an instruction, or that a marker ends.
    pub(super) fn block_of(&self, instr: Instr) -> Option<BlockId> {
        Some((*self.numbers.get(instr.index())?)?.1)
    }

    pub(super) fn block_name(&self, instr: Instr) -> impl Display {
        let block = self.block_of(instr);
        show(move |f| match block {
            Some(block) => write!(f, "{block}"),
            None => f.write_str("b?"),
        })
    }

    pub(super) fn write(&self, f: &mut Formatter<'_>, annotate: Annotate<'_>) -> fmt::Result {
        let cfg = self.cfg();
        let (mut depth, mut block, mut source) = (1usize, BlockId::ENTRY, Location::default());
        write_block_head(f, cfg.as_ref(), block, depth)?;
        for instr in listed(self.body) {
            let marker = self.body.as_marker(instr);
            let closes_list = !matches!(marker, None | Some(Marker::If | Marker::Loop));
            // An invalid body may close more lists than it opens.
            if closes_list && depth > 1 {
                depth -= 1;
            }
            self.write_source_line(f, instr, depth, &mut source)?;
            match marker {
                Some(marker) => write!(f, "{}{}", indent(depth), self.bracket(instr, marker))?,
                None => write!(f, "{}{}", indent(depth), self.aligned_line(instr))?,
            }
            if !closes_list && let Some(note) = annotate(self.body, instr) {
                write!(f, "  // {}", comment(&note))?;
            }
            writeln!(f)?;
            if let Some(marker) = marker {
                if !matches!(marker, Marker::EndIf | Marker::EndLoop) {
                    depth += 1;
                }
                block.0 += 1;
                write_block_head(f, cfg.as_ref(), block, depth)?;
            }
        }
        Ok(())
    }

    /// The control-flow graph, unless the links or the nesting of the body are invalid.
    pub(super) fn cfg(&self) -> Option<Cfg> {
        crate::validate::has_sound_structure(self.printer.shader, self.body).then(|| Cfg::new(self.body))
    }

    /// The line of a marker, which opens or closes a list.
    fn bracket(&self, instr: Instr, marker: Marker) -> impl Display {
        show(move |f| match marker {
            Marker::Else => f.write_str("} else {"),
            Marker::Continuing => f.write_str("} continue {"),
            Marker::If | Marker::Loop => write!(f, "{} {{", self.line(instr)),
            _ => f.write_str("}"),
        })
    }

    /// Writes `// file:line` where that changes.
    fn write_source_line(
        &self,
        f: &mut Formatter<'_>,
        instr: Instr,
        depth: usize,
        last: &mut Location,
    ) -> fmt::Result {
        let Some(here) = self.body.location(instr).filter(|location| location.line != 0) else {
            return Ok(());
        };
        let file = |location: Location| short_text(self.printer.shader, location.file);
        if here.line != last.line || file(here) != file(*last) {
            *last = here;
            writeln!(f, "{}// {}:{}", indent(depth), comment(file(here)), here.line)?;
        }
        Ok(())
    }
}

fn write_block_head(f: &mut Formatter<'_>, cfg: Option<&Cfg>, block: BlockId, depth: usize) -> fmt::Result {
    write!(f, "{}block {block}:", indent(depth))?;
    if let Some(cfg) = cfg {
        f.write_str("  // preds:")?;
        for from in cfg.predecessors(block) {
            write!(f, " {from}")?;
        }
        f.write_str(", succs:")?;
        for to in cfg.successors(block) {
            write!(f, " {to}")?;
        }
    }
    writeln!(f)
}

fn indent(depth: usize) -> impl Display {
    show(move |f| write!(f, "{:1$}", "", depth.min(MAX_INDENT) * 4))
}
