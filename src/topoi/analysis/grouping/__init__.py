"""Topics above and below the fitted ones: `hierarchy` and `subtopics`."""
