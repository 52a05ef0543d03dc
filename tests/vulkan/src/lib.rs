//! Runs shaders on lavapipe, as they are or after a round trip through the IR.
//!
//! ```ignore
//! for level in Level::selected() {
//!     let buffer = Device::shared().buffer_of_words(&[1, 2, 3]);
//!     Dispatch::new(&words).storage(0, &buffer).run(&level)?;
//!     assert_eq!(buffer.words(), [2, 4, 6], "at {level}");
//! }
//! ```

mod buffer;
mod descriptors;
mod device;
mod dispatch;
mod draw;
mod geometry;
mod image;
mod interpret;
mod level;
mod program;
mod suite;
mod trace;

pub use buffer::{Buffer, TexelView};
pub use descriptors::Resource;
pub use device::Device;
pub use dispatch::Dispatch;
pub use geometry::Geometry;
pub use image::Image;
pub use level::{Level, translate, validate};
pub use program::{Creation, Program, stages_in};
pub use suite::{at_each, check_all};
