//! Lowerings: passes that trade a high-level form for one that is nearer to the hardware.
