"""The picture, the cards, the figures and the tables of a synthesis."""
