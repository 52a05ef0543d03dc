//! A pool of descriptor sets or of command buffers. It owns them, and the heap is its only limit.

use std::cell::RefCell;
use std::collections::HashSet;

/// The program never uses a pool on two threads at once.
pub struct Pool<T>(RefCell<HashSet<*mut T>>);

impl<T> Pool<T> {
    pub fn new() -> Box<Self> {
        Box::new(Self(RefCell::default()))
    }

    pub fn add(&self, object: T) -> *mut T {
        let object = Box::into_raw(Box::new(object));
        self.0.borrow_mut().insert(object);
        object
    }

    pub fn objects(&self) -> Vec<*mut T> {
        self.0.borrow().iter().copied().collect()
    }

    /// Frees those objects that are the pool's, and so ignores null.
    pub fn remove(&self, objects: &[*mut T]) {
        for &object in objects.iter().filter(|object| self.0.borrow_mut().remove(object)) {
            // SAFETY: it came from `add`, and was in the pool until now.
            drop(unsafe { Box::from_raw(object) });
        }
    }
}

impl<T> Drop for Pool<T> {
    fn drop(&mut self) {
        self.remove(&self.objects());
    }
}
