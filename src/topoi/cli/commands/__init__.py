"""The verbs. Every click command defined in a module here joins the `topoi` command."""
