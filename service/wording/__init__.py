"""From acts to text: the models choose and word them, and a check holds their words to the plan."""
