"""The nouns that every layer shares: a ticket, the facts of a reply, a write and a hand-off."""
