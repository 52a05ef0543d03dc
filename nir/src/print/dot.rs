//! Prints each function's control-flow graph, with the code of its blocks, in Graphviz's DOT language.

use std::fmt::{self, Display, Formatter, Write};

use super::code::Code;
use super::{Printer, show};
use crate::analysis::{BlockId, Cfg};
use crate::{FunctionId, Linkage};

impl Printer<'_> {
    pub(super) fn write_dot(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph shader {{\n    node [shape=box, fontname=monospace];")?;
        for id in self.shader.function_ids().filter(|&id| self.shader.function(id).linkage != Linkage::Import)
        {
            writeln!(f, "    subgraph cluster_{} {{", id.0)?;
            writeln!(f, "        label=\"{}\";", escaped(self.function_label(id)))?;
            let code = self.code(self.shader.function(id).body());
            if let Some(cfg) = code.cfg() {
                for block in cfg.blocks() {
                    write_block(f, &code, &cfg, id, block)?;
                }
            }
            writeln!(f, "    }}")?;
        }
        writeln!(f, "}}")
    }
}

fn write_block(
    f: &mut Formatter<'_>,
    code: &Code<'_>,
    cfg: &Cfg,
    id: FunctionId,
    block: BlockId,
) -> fmt::Result {
    let (function, markers) = (id.0, cfg.block(block));
    let branches = cfg.successors(block).count() == 2;
    write!(f, "        f{function}{block} [label=\"{block}:\\l")?;
    for instr in code.body.instrs_between(markers.start, markers.end).chain(branches.then_some(markers.end)) {
        write!(f, "{}\\l", escaped(code.line(instr)))?;
    }
    writeln!(f, "\"{}];", if cfg.is_reachable(block) { "" } else { ", style=dotted" })?;
    for (to, side) in cfg.successors(block).zip([" [label=then]", " [label=else]"]) {
        let is_back_edge = to <= block;
        let style = if branches {
            side
        } else if is_back_edge {
            " [style=dashed, constraint=false]"
        } else {
            ""
        };
        writeln!(f, "        f{function}{block} -> f{function}{to}{style};")?;
    }
    Ok(())
}

/// A text for the inside of a quoted DOT string.
fn escaped(text: impl Display) -> impl Display {
    show(move |f| {
        for c in text.to_string().chars() {
            if matches!(c, '"' | '\\') {
                f.write_char('\\')?;
            }
            f.write_char(c)?;
        }
        Ok(())
    })
}
