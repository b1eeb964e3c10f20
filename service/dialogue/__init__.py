"""From commands to acts: the state, the policy and the turn."""
