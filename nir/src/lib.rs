//! A compact NIR-style shader IR.
