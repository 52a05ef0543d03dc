//! A function's code, as nested blocks, ifs and loops.

use std::fmt::{self, Display, Formatter};

use super::names::{comment, short_text};
use super::{Annotate, Printer, show};
use crate::analysis::{BlockId, Cfg};
use crate::{Body, Instr, Location, Marker, Value};

/// Deeper code is indented no further, or the text would be quadratic.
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

/// The instructions in order. The walk ends even if the links go in a circle.
pub(super) fn listed(body: &Body) -> impl Iterator<Item = Instr> + '_ {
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
    pub(super) fn number(&self, value: Value) -> Option<u32> {
        let (number, _) = (*self.numbers.get(value.index())?)?;
        self.body.result(value.instr()).map(|_| number)
    }

    pub(super) fn block_name(&self, instr: Instr) -> impl Display {
        let numbers = self.numbers.get(instr.index()).copied().flatten();
        show(move |f| match numbers {
            Some((_, block)) => write!(f, "{block}"),
            None => f.write_str("b?"),
        })
    }

    pub(super) fn write(&self, f: &mut Formatter<'_>, annotate: Annotate<'_>) -> fmt::Result {
        let cfg = self.cfg();
        let (mut depth, mut block, mut source) = (1usize, BlockId::ENTRY, Location::default());
        write_block_head(f, cfg.as_ref(), block, depth)?;
        for instr in listed(self.body) {
            let marker = self.body.as_marker(instr);
            depth -= usize::from(depth > 1 && !matches!(marker, None | Some(Marker::If | Marker::Loop)));
            self.write_source_line(f, instr, depth, &mut source)?;
            match marker {
                Some(marker) => write!(f, "{}{}", indent(depth), self.bracket(instr, marker))?,
                None => write!(f, "{}{}", indent(depth), self.aligned_line(instr))?,
            }
            if matches!(marker, None | Some(Marker::If | Marker::Loop))
                && let Some(note) = annotate(self.body, instr)
            {
                write!(f, "  // {}", comment(&note))?;
            }
            writeln!(f)?;
            if let Some(marker) = marker {
                depth += usize::from(!matches!(marker, Marker::EndIf | Marker::EndLoop));
                block.0 += 1;
                write_block_head(f, cfg.as_ref(), block, depth)?;
            }
        }
        Ok(())
    }

    /// The graph, unless the list is too broken to have one.
    pub(super) fn cfg(&self) -> Option<Cfg> {
        crate::validate::has_sound_structure(self.printer.shader, self.body).then(|| Cfg::new(self.body))
    }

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
        if (here.file, here.line) != (last.file, last.line) {
            *last = here;
            writeln!(
                f,
                "{}// {}:{}",
                indent(depth),
                comment(short_text(self.printer.shader, here.file)),
                here.line
            )?;
        }
        Ok(())
    }
}

fn write_block_head(f: &mut Formatter<'_>, cfg: Option<&Cfg>, block: BlockId, depth: usize) -> fmt::Result {
    write!(f, "{}block {block}:", indent(depth))?;
    if let Some(cfg) = cfg {
        f.write_str("  // preds:")?;
        cfg.predecessors(block).try_for_each(|from| write!(f, " {from}"))?;
        f.write_str(", succs:")?;
        cfg.successors(block).try_for_each(|to| write!(f, " {to}"))?;
    }
    writeln!(f)
}

fn indent(depth: usize) -> impl Display {
    show(move |f| write!(f, "{:1$}", "", depth.min(MAX_INDENT) * 4))
}
