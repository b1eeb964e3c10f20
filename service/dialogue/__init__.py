"""From commands to acts: the state, its update and the policy. None of it needs a model or does I/O."""
