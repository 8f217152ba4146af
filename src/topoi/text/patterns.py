"""Regular expressions, in Polars' dialect, for text that its form gives away."""

LOOKS_LIKE_MAIL = r"(?:From|FROM|from|Sent|SENT|To|TO|Von|De|Da|Van|Message-I[dD]) ?:"
_FIELDS = (
    "from|to|cc|bcc|sent|date|sender|importance|attachments?|received|references|path|lines|xref|"
    "newsgroups|organi[sz]ation|distribution|originator|expires|approved|supersedes|precedence|"
    "von|an|gesendet|datum|de|à|pour|envoyé|para|enviado(?: el)?|fecha|da|inviato|"
    "van|aan|verzonden|"
    r"(?:x|content|list|nntp|mime|resent|thread|dkim|article|news|return|delivered)-[a-z0-9.-]+|"
    r"[a-z-]+-(?:to|id|by|date|agent|host|version|reader)"
)
_LABELS = "subject|summary|keywords|betreff|objet|asunto|oggetto|onderwerp"  # their values stay
# "From", "To" and "Date" also head a journey or a payment.
ONLY_IN_MAIL = (
    rf"@|(?i:{_LABELS}|sent|cc|gesendet|envoyé|enviado|inviato|verzonden|message-id) ?[:;]"
)
HEADER = (
    rf"(?mi)^[ \t•*.,'-]*(?:(?:{_FIELDS}) ?:.*(?:\n(?:[ \t]+[^\s>].*[@=]|[^\n:;>]*;[^\n:;]*;).*)*"
    rf"|(?:{_LABELS})(?: ?[:;'.]? {{2}}| ?:)[ \t]*(?:(?:re|fwd?|aw|wg) ?: *)*"
    # Scanners lose colons.
    r"|(?-i:Subject |Sent +(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,.*|(?:From|To|Cc) .*<.*>)"
    r"|[-_ ]*(?:original|forwarded|begin forwarded) message(?:[-_: ]*\r?$|[-_ ]{3}))"
    r"|(?-i:[-_ ]{2}Original Message)[-_ ]*\r?$"
)
QUOTE_START = r"[ \t]*(?:[A-Z]{1,3}|[|:] ?)?>"
_NO_AMOUNT = r"(?: ?[^ \n0-9$€£=].*|  .*| ?$)"  # ">50% agreed" quotes nobody
# After a date and a time: an address, whatever the language, or a verb.
_WROTE = (
    r"(?:>|escribi.|.crit[ \xa0\u202f]?|scritto|escreveu|pisze|napisał\(a\)|kirjoitti|пишет|写道)"
    "[:：]"
)
_FEW_WORDS = r"(?:[^ \n]* ){0,9}[^ \n]*"  # counting characters would make the search 3 times slower
QUOTE = (
    rf"(?m)^(?:{QUOTE_START}{_NO_AMOUNT}(?:\n{QUOTE_START}.*)*"
    r"|In article <.*"
    rf"|{_FEW_WORDS}(?:19|20)[0-9]{{2}}[^\n:]{{1,16}}[0-9][:.][0-9]{{2}}.*\n?.*{_WROTE}[ \t\r]*$"
    r"|(?:On .*[0-9]:[0-9].*\n)?.*"
    r"(?:writes|wrote|schrieb.*|a écrit[ \xa0\u202f]?|escribió):[ \t\r]*$)"
)
SIGNATURE = r"\n-- ?\r?\n(?:.*\n){0,8}.*\s*\z"
DEVICE = (
    r"Sent (?:from|via|using) (?:my )?(?:[A-Z][A-Za-z&-]+ ){0,2}"
    r"(?:iP(?:hone|ad)|Black[Bb]erry|Android|Galaxy|Outlook|mobile device)"
    r"(?m:[^\n.,;?]{0,50}\.?[ \r]*$)"
)
# Each firm words its own disclaimer, so that few recur. A sentence with one of these is a clause.
DISCLAIMING = "(?i-u:intended (?:recipient|only|solely)|in error|rivileged)"
_MESSAGE = r"(?:e-?mail|message|communication|transmission)"
_CLAUSES = (
    r"intended recipient|intended (?:only|solely) for|sole use of|named addressee",
    rf"this {_MESSAGE} in error|notify (?:the sender|us immediately)|(?:delete|destroy) all copies",
    r"privileged/confidential|addressee indicated|(?:may not|not to) (?:copy|disclose)(?:,| or)",
    r"(?:is|are) strictly prohibited|legally privileged|(?:privileged|confidential) and/or",
    r"may (?:contain|be) (?:confidential|privileged)|(?:privileged and|and are) confidential",
    rf"(?:delete|destroy) (?:this|the original) {_MESSAGE}",
)
_CLAUSE = "(?i-u:" + "|".join(_CLAUSES).replace(" ", r"\s+") + ")"
_SENTENCE_PART = r"(?:[^.!?\n]|\n[ \t]*[^.!?\s])"
DISCLAIMER = rf"[^.!?\n]*{_CLAUSE}{_SENTENCE_PART}*"
ENCODED = r"\nM[!-`]{60}|(?:\nM[ -`]{60}\r?){3,}|\n[A-Za-z0-9+/]{60}[A-Za-z0-9+/=]*"
_BARE_TAGS = (
    "a|b|i|u|p|br|hr|em|strong|div|span|ul|ol|li|dl|dt|dd|h[1-6]|table|tbody|thead|tr|td|th|pre|"
    "code|blockquote|html|head|body|title|center|font|sub|sup|small|section|article|header|footer"
)
MARKUP = (
    rf"(?i-u:<(?:{_BARE_TAGS}) ?/?>|</[a-z][a-z0-9:]*>|&(?:[a-z]{{2,8}}|#x?[0-9a-f]{{1,6}});)"
    r"|<[a-zA-Z][a-zA-Z0-9:]*\s+[a-zA-Z:-]+=[^<>]*>|<!(?:DOCTYPE|doctype|--)[^<>]*>|<\?xml[^<>]*>"
    r"|<(?:style|STYLE)[^<>]*>[^<]*</|<(?:script|SCRIPT)[^<>]*>(?:[^<]|<[^/<])*</"
)
# Of a bare domain or a file, whose name may be a subject.
_ENDING = r"\.(?:com|org|edu|gov|docx?|xlsx?|pptx?|pdf)(?-u:\b)"
URL = rf"(?:https?://|ftp://|www\.|mailto:|HTTPS?://|WWW\.)[!#-;=?-~]+|{_ENDING}"
MAIL_ADDRESS = r"[A-Za-z0-9._%+!-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"

# What scanning and wrapping make of the above, and what machines write.

_WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6}"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = "[0-9]{1,2}(?:st|nd|rd|th)?"
DAMAGED_HEADER = (
    r"(?m)\n[ \t]*(?:(?:From|Sent|To|Cc)[;'.] +[A-Z].{0,80}$|From .{0,60}\[mailto:"
    r"|Subject(?:;|[ \r]*$)|[Aa]ccept-?[Ll]anguage:.*|»[» ]*(?:From|To|Cc):.*"
    rf"|Sent {_WEEKDAY}[ .,].{{0,20}}[0-9]{{4}}[^a-z\n]*$"
    r"|Sent (?:wirelessly )?(?:[Ff]rom [Mm]y|via|[Uu]sing) [A-Z].{0,60}$)"
    rf"| Sent: *{_WEEKDAY},? [^:\n]{{0,30}}:[0-9]| Subject:|Original Mess[a-z ]{{0,4}}[^a-z\n]*$"
)
DATE_LINE = (
    rf"(?m)^[ \t]*(?:(?:Date|Sent): *)?(?:(?:{_WEEKDAY},? +)?"
    rf"(?:{_MONTH} +{_DAY}|{_DAY} +{_MONTH}),? *[0-9]{{4}}|[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}T?)"
    r"(?:[-+0-9:;,.() \t]|at|[AaPp]\.?[Mm]|[ECMP][SD]?T|GMT|UTC)*\r?$"
)
_THIS_MAIL = "[Tt]his (?:e-?mail|message)"
NOTICE = (
    rf"(?:{_THIS_MAIL} (?:was sent to:? [!-?A-~]+@|has been (?:scanned|checked) (?:by|for) )"
    rf"|You (?:have |are )?receiv(?:ed|ing) {_THIS_MAIL} because"
    r"|To unsubscribe(?: from this|,? (?:please|send|click|visit)) "
    r"|Your message was (?:delivered|read) (?:to|on) |Delivery has failed to these recipients"
    r"|The recipient's e-?mail address was not found|Diagnostic information for administrators"
    r"|Original message headers:|-----(?:BEGIN|END) PGP ).{0,200}"
)
STYLE_RULE = r"\{ *(?:background|border|color|display|font|margin|padding|text)[a-z-]*:"
STYLE_LINE = rf"(?m)^.{{0,200}}{STYLE_RULE}[^}}\n]*"
_URL_PIECE = r"[!#-;=?-~]"
# Only the end of an address shows that it has run on from the line before.
_URL_TAIL = r"(?:[?&][A-Za-z_]+=[A-Za-z0-9]|\.(?:s?html?|aspx?|php|cfm|jsp)>)"
URL_PART = rf"{_URL_TAIL}|<(?:[a-z]{{3,6}}: ?/|www\.)"
BROKEN_URL = (
    rf"<(?:[a-z]{{3,6}}: ?/ ?/|www\.){_URL_PIECE}*(?:(?: |\r?\n *){_URL_PIECE}+){{1,4}}>"
    rf"|{_URL_PIECE}*{_URL_TAIL}{_URL_PIECE}*"
)
