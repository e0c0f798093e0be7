//! The reference interpreter and stepper of TypeShade.
