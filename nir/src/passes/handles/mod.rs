//! Textures, samplers and images in the IR: what a handle is, and the rules that make each a direct deref.
//!
//! # Handles
//!
//! A *handle* is a deref in [`Mode::Uniform`](crate::Mode::Uniform) that points to one of these types:
//!
//! | [`TypeKind`](crate::TypeKind) | Vulkan's descriptor | read by |
//! |---|---|---|
//! | `Texture` | sampled image, uniform texel buffer | the `texture_deref` source of a tex instruction |
//! | `Sampler`, a *bare* sampler | sampler | the `sampler_deref` source |
//! | `CombinedSampler` | combined image sampler | either source, and usually both |
//! | `Image` | storage image, storage texel buffer, input attachment | the first source of an `image_deref_*` intrinsic |
//!
//! A handle is never loaded: the deref itself is the value. No value holds a pair of a texture and a sampler either,
//! because a tex instruction takes them as two sources. Where code needs one half of a combined sampler as a value of
//! its own type, to pass it to a function for example, that half is a `deref_cast` of the whole.
//!
//! # What translation leaves, and what `ssa` makes of it
//!
//! As translated, a handle may go through calls, locals, phis and selects, and may be an undef. A driver wants to find
//! the variable behind each source by following parents. Inlining and promotion take away the calls and the locals, and
//! copy propagation then applies these rules:
//!
//! | found | becomes | in |
//! |---|---|---|
//! | a tex source that is a cast of a combined sampler | the combined sampler | [`fold_tex`] |
//! | a tex instruction on an undefined texture | an undef | [`fold_tex`] |
//! | a read or a write of an undefined image | an undef, or nothing | [`fold_intrinsic`] |
//! | an element, a member or a cast of an undefined handle | an undefined handle | `ssa::derefs`, as for any pointer |
//! | a phi or a select of one handle and undefs | that handle | [`resolve_choices`] |
//! | a phi or a select of elements of one array | one element, at a phi or a select of the indices | [`resolve_choices`] |
//!
//! ```text
//! %1 = deref_array &textures[%i]
//! %2 = deref_array &textures[%j]           %4 = phi %i, %j, undef
//! %3 = phi %1, %2, undef            =>     %3 = deref_array &textures[%4]
//! tex %3, &sampler, ...                    tex %3, &sampler, ...
//! ```
//!
//! Using an undefined handle is undefined behaviour, so a path that brings one may be taken to bring any other. Two
//! things are left for the driver: an undefined *sampler* beside a defined texture, and a real choice between different
//! variables, which stays a phi or a select.
//!
//! # Later steps
//!
//! `validate/tex.rs` checks the types of handles. In `lower/`, `samplers.rs` converts between combined and bare samplers,
//! `images.rs` turns images into textures, and `descriptors.rs` replaces each handle with a set, a binding and an index.

mod choices;
mod operations;

pub(super) use choices::resolve_choices;
pub(super) use operations::{fold_intrinsic, fold_tex};
