"""Corrections to the published lists of stop words."""

# They drop these, which can be what a document is about.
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

# They lack these prepositions, adverbs, courtesies, and forms of auxiliary and light verbs.
ADDED = {
    "de": "all allenfalls angesichts anhand aufgrund außerhalb beispielsweise bekommen bleiben "
    "bleibt blieb bzw ca dennoch demnach derzeit dürfe dürfte dürften ebenfalls eher eigentlich "
    "einzige erneut erstmals fast geben gebe gegeben gekommen genau hieß hingegen innerhalb "
    "insgesamt jedenfalls jeweils kamen könne könnten lassen laut leider letzte letzten lässt "
    "ließ mehrere meist meisten mindestens mittlerweile müsse müssten nächste nächsten nämlich "
    "nehmen offenbar pro sagen schließlich sehen sieht sogar sogenannte sogenannten sowohl "
    "tatsächlich trotz usw vermutlich völlig weiterer weiterhin wären zudem zufolge zuletzt "
    "zumindest zuvor",
    "es": "absolutamente ciento claramente cosa creemos debería deberían decía diciendo digo "
    "efectivamente especialmente exista finalmente fundamentalmente gracias gustaría hacía haga "
    "hagan precisamente prácticamente puedan quiero queremos realmente simplemente venido viene",
    "fr": "actuellement cas déjà devez devriez également faire généralement mettre merci pourriez "
    "pouvez veuillez voir voulez",
    "ru": "другим других какие любой многие можете например некоторые некоторых нужны помощью "
    "следует см таким является являются",
    "zh": "可能 进行 即将 再度 继续",
}
