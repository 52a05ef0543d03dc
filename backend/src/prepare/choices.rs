//! Removes *choices*: phis and selects of handles and other fixed pointers, which SPIR-V cannot express.
//!
//! A choice becomes a vector of integers, its *code*: the number of a path to a variable, then the array indices of
//! that path. Each access through the choice becomes one `if` for each path that can reach it:
//!
//! ```text
//! t = select c, &a[i], &b        code = select c, (0, i), (1, 1)
//! x = tex t                      if code.x == 0 { x0 = tex &a[code.y] }
//!                                if code.x == 1 { x1 = tex &b }            and phis merge x0 and x1 into x
//! ```
//!
//! Choices that feed each other form a *web*, and share one numbering of paths, so a code passes through them
//! unchanged.

use std::collections::HashMap;

use nir::{
    Body, Builder, Cursor, DerefKind, Instr, InstrKind, Shader, Shape, TexSrc, TypeKind, Value, VariableId,
};

use super::chain::{Chain, Step, follow};
use super::is_fixed_pointer;
use crate::lowered::check_growth;
use crate::{Error, Result};

pub(super) fn is_choice(body: &Body, value: Value) -> bool {
    let is_select = body.as_deref(value).is_some_and(|deref| matches!(deref.kind(), DerefKind::Select(..)));
    is_fixed_pointer(body, value) && (is_select || body.as_phi(value).is_some())
}

/// A deref chain without its array indices.
type Path = (VariableId, Vec<Step>);

/// Choices that feed each other, and so must number their paths alike.
#[derive(Default)]
struct Web {
    paths: Vec<Path>,
    numbers: HashMap<Path, u32>,
    /// The most array indices on any of the paths.
    indices: usize,
}

#[derive(Default)]
struct Choices {
    webs: Vec<Web>,
    web_of: HashMap<Value, usize>,
    /// The code of each choice and of each deref that it chooses from, by web and value.
    codes: HashMap<(usize, Value), Value>,
    /// The choices and the derefs that start from them, each with its choice.
    chosen: HashMap<Value, Value>,
}

/// Removes the choices from a shader that has one function.
pub(super) fn branch_on_choices(shader: &mut Shader) -> Result<()> {
    let Some(entry) = shader.entry_point() else { return Ok(()) };
    let b = &mut shader.builder(entry);
    let instrs: Vec<Instr> = b.instrs().collect();
    let values: Vec<Value> = instrs.iter().filter_map(|&instr| b.result(instr)).collect();
    let mut choices = Choices::default();
    for &value in &values {
        let parent = b.as_deref(value).and_then(|deref| deref.parent());
        let choice = parent.and_then(|parent| choices.chosen.get(&parent).copied());
        if let Some(choice) = choice.or(is_choice(b, value).then_some(value)) {
            choices.chosen.insert(value, choice);
        }
    }
    let all: Vec<Value> = values.iter().copied().filter(|&value| is_choice(b, value)).collect();
    choices.find_webs(b, &all)?;
    choices.encode_choices(b, &instrs)?;
    let is_access = |&instr: &Instr| matches!(b.kind(instr), InstrKind::Tex | InstrKind::Intrinsic(_));
    let mut accesses: Vec<Instr> = instrs.iter().copied().filter(is_access).collect();
    while let Some(access) = accesses.pop() {
        choices.branch(b, access, &mut accesses)?;
    }
    for value in values {
        if choices.chosen.contains_key(&value) {
            b.remove(value.instr());
        }
    }
    Ok(())
}

/// The pointers that a choice is between.
fn options(body: &Body, choice: Value) -> impl Iterator<Item = Value> {
    body.sources(choice.instr()).filter(|&source| body.shape(source).is_pointer())
}

impl Choices {
    /// Groups the choices into connected components, and numbers the paths of each.
    fn find_webs(&mut self, body: &Body, all: &[Value]) -> Result<()> {
        let mut neighbours: HashMap<Value, Vec<Value>> = HashMap::new();
        for &choice in all {
            for option in options(body, choice).filter(|&option| is_choice(body, option)) {
                neighbours.entry(choice).or_default().push(option);
                neighbours.entry(option).or_default().push(choice);
            }
        }
        for &first in all {
            let (mut web, mut stack) = (Web::default(), vec![first]);
            while let Some(choice) = stack.pop() {
                if self.web_of.contains_key(&choice) {
                    continue;
                }
                self.web_of.insert(choice, self.webs.len());
                stack.extend(neighbours.remove(&choice).unwrap_or_default());
                for option in options(body, choice) {
                    web.number(body, option)?;
                }
            }
            self.webs.push(web);
        }
        Ok(())
    }

    /// Builds a phi or a select of codes for each choice.
    fn encode_choices(&mut self, b: &mut Builder<'_>, instrs: &[Instr]) -> Result<()> {
        let (mut marker, mut phis) = (Instr::START, Vec::new());
        for &instr in instrs {
            if b.as_marker(instr).is_some() {
                marker = instr;
            }
            let Some((choice, &web)) =
                b.result(instr).and_then(|value| Some((value, self.web_of.get(&value)?)))
            else {
                continue;
            };
            let code = if let Some(DerefKind::Select(condition, then, otherwise)) =
                b.as_deref(choice).map(|deref| deref.kind())
            {
                let (then, otherwise) = (self.code(b, web, then)?, self.code(b, web, otherwise)?);
                b.set_cursor(Cursor::Before(instr));
                b.select(condition, then, otherwise)
            } else {
                phis.push((web, choice));
                b.phi(marker, self.webs[web].shape(), &[])
            };
            self.codes.insert((web, choice), code);
        }
        // A phi may take a later choice on a back edge, so its operands are set last.
        for (web, phi) in phis {
            let mut incoming: Vec<_> = b.as_phi(phi).into_iter().flat_map(|phi| phi.incoming()).collect();
            for (_, value) in &mut incoming {
                *value = self.code(b, web, *value)?;
            }
            b.set_incoming(self.codes[&(web, phi)], &incoming);
        }
        Ok(())
    }

    /// The code of one option. An undefined one gets a number that no path has.
    fn code(&mut self, b: &mut Builder<'_>, web: usize, option: Value) -> Result<Value> {
        if let Some(&code) = self.codes.get(&(web, option)) {
            return Ok(code);
        }
        let number = self.webs[web].number(b, option)?.unwrap_or(u32::MAX);
        b.set_cursor(Cursor::After(option.instr()));
        let mut parts = vec![b.imm_u32(number)];
        parts.extend(Chain::new(b, option)?.indices.into_iter().map(|index| b.i2i(index, 32)));
        parts.resize(self.webs[web].shape().components().into(), parts[0]);
        Ok(*self.codes.entry((web, option)).or_insert(b.vec(&parts)))
    }

    /// Rewrites an access for one choice that it goes through. Its copies, which may have others, go to `pending`.
    fn branch(&mut self, b: &mut Builder<'_>, access: Instr, pending: &mut Vec<Instr>) -> Result<()> {
        // A sampler comes after its texture, and goes first because a combined one decides the texture too.
        let Some(choice) = b.sources(access).rev().find_map(|source| self.chosen.get(&source).copied())
        else {
            return Ok(());
        };
        let web = self.web_of[&choice];
        let code = self.codes[&(web, choice)];
        b.set_cursor(Cursor::Before(access));
        let parts: Vec<Value> =
            (0..b.shape(code).components()).map(|component| b.channel(code, component)).collect();
        let mut result = b.result(access).map(|value| b.undef(b.shape(value)));
        for (number, (variable, steps)) in (0..).zip(&self.webs[web].paths) {
            check_growth(b)?;
            let number = b.imm_u32(number);
            let is_chosen = b.ieq(parts[0], number);
            let node = b.push_if(is_chosen);
            let variable = b.deref_var(*variable);
            let pointer = follow(b, variable, steps, &parts[1..]);
            let copy = self.copy_through(b, access, choice, pointer)?;
            b.pop_if(node);
            result = result.zip(b.result(copy)).map(|(others, own)| b.if_phi(node, own, others));
            pending.push(copy);
        }
        b.replace_instr(access, result);
        Ok(())
    }

    /// Copies an access, with a pointer in the place of a choice.
    fn copy_through(
        &self,
        b: &mut Builder<'_>,
        access: Instr,
        choice: Value,
        pointer: Value,
    ) -> Result<Instr> {
        let mut sources: Vec<Value> = b.sources(access).collect();
        for source in sources.iter_mut().filter(|source| self.chosen.get(source) == Some(&choice)) {
            let rest = Chain::new(b, *source)?;
            *source = follow(b, pointer, &rest.steps, &rest.indices);
        }
        // The sampler of a combined sampler can only be used with its own texture.
        if b.as_tex(access).is_some_and(|tex| tex.src(TexSrc::Sampler).is_some())
            && !self.chosen.contains_key(&sources[1])
            && let Some(combined) = combined_sampler(b, sources[1])
        {
            sources[..2].fill(combined);
        }
        let copy = b.duplicate(access);
        for (position, source) in sources.into_iter().enumerate() {
            b.set_source(copy, position, source);
        }
        Ok(copy)
    }
}

/// The combined sampler that a sampler is, or is one half of.
fn combined_sampler(b: &Builder<'_>, sampler: Value) -> Option<Value> {
    let whole = match b.as_deref(sampler)?.kind() {
        DerefKind::Cast(whole) => whole,
        _ => sampler,
    };
    matches!(b.shader().type_kind(b.shape(whole).pointee()), TypeKind::CombinedSampler(_)).then_some(whole)
}

impl Web {
    fn shape(&self) -> Shape {
        Shape::new(32, 1 + self.indices as u8)
    }

    /// The number of an option's path. Other choices and undefined pointers have none.
    fn number(&mut self, body: &Body, option: Value) -> Result<Option<u32>> {
        let chain = Chain::new(body, option)?;
        if is_choice(body, option) || matches!(body.kind(chain.root), InstrKind::Undef | InstrKind::Const(_))
        {
            return Ok(None);
        }
        let Some(DerefKind::Var(variable)) = body.as_deref(chain.root).map(|deref| deref.kind()) else {
            return Err(Error::unsupported(format_args!("a choice of a computed {}", body.shape(option))));
        };
        self.indices = self.indices.max(chain.indices.len());
        let number = self.numbers.entry((variable, chain.steps)).or_insert_with_key(|path| {
            self.paths.push(path.clone());
            self.paths.len() as u32 - 1
        });
        Ok(Some(*number))
    }
}
