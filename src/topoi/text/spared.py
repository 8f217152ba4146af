"""Words that published stop lists drop, but that can be what a document is about."""

SPARED = {
    "de": "gott mann mensch menschen mittel ordnung recht rechte rechten rechter rechtes",
    "es": "acuerdo empleo estado estados general pais poder trabajar trabajo valor verdad",
    "fr": "avions droite essai force mine naturel naturelle naturelles pièce valeur voie état",
    "it": "citta città consiglio forza futuro gruppo mondo paese registrazione stati uomo vita",
    "pt": "apoio conselho direita estado grupo local obra povo sistema trabalhar trabalho valor "
    "verdade viagem área",
    "ru": "белый вода война голос город деньги дорога душа жена женщина жизнь земля книга комната "
    "мать машина мир мира москва народ отец работа ребенок россия русский свет сила советский "
    "страна товарищ улица",
}
