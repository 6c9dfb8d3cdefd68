"""Reading what people write: files of tickets, a mail's own words, its language, numbers and claims."""
