//! Files from servers that misbehave.
