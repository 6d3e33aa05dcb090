"""Articles, prepositions, conjunctions, pronouns and auxiliaries, in lower case.

Negations are left out on purpose: to lose or move one changes the meaning, as with a content word.
"""

import functools

from mtcombine.text.languages import base_language

_WORDS = {
    "cs": """a aby ale ani by byl byla byli bylo být bude do i jak jako je jeho jejich její jsem jsme jsou
        k ke když která které který kteří mezi na nad nebo než o od po pod pro před při s se si tak také
        ten tento to toho u v ve z za ze že""",
    "de": """aber als am an auf aus bei beim bin bis da das dass daß dem den denn der des die diese diesem
        diesen dieser dieses doch du durch ein eine einem einen einer eines er es für habe haben hat hatte
        hatten ich ihm ihn ihnen ihr ihre ihrem ihren ihrer im in ins ist man mich mir mit nach ob oder
        sei sein seine seinem seinen seiner sich sie sind so über um und uns unter vom von vor war waren
        was wenn werden wie wir wird worden wurde wurden zu zum zur""",
    "en": """a about am an and are as at be been being but by did do does for from had has have he her him
        his i if in into is it its me my of on onto or our she so than that the their them there these
        they this those to upon us was we were what when where which while who whom whose will with would
        you your""",
    "es": """a al como con cuando de del desde el él ella ellos en entre era es esa ese eso esta está están
        estas este esto estos fue ha había han hasta la las le les lo los me mi nos o para pero por que se
        ser si sido sobre son su sus te tu un una unas unos y yo""",
    "fr": """à a au aux avait avec avoir ce ces cet cette comme dans de des dont du elle elles en est et
        était été être il ils je la le les leur leurs lui mais me mon nous on ont ou où par pour que qui
        sa se ses si son sont sur un une vous y""",
    "it": """a ad agli ai al alla alle che ci come con cui da dal dalla degli dei del della delle di e è ed
        era essere gli ha hanno i il in io la le lo loro ma mi nei nel nella o per questa questo se si
        sono stato su sua sul sulla suo tra un una uno""",
    "ja": "が から て で と に の は へ も や を",
    "nl": """aan als bij dan dat de deze die dit door een en er haar had hebben heeft het hij hun ik in is
        je maar met naar of om op over te tot u uit van voor waren was wat we werd wij worden wordt zal ze
        zich zij zijn zou""",
    "pl": """a aby ale być był była było były co czy dla do go i ich jak jako jego jej jest która które
        który lub ma na nad o od oraz po pod przed przez przy są się ta te tego ten to tym u w we z za ze
        że""",
    "pt": """a à ao aos as às com como da das de do dos e é ela ele eles em entre era essa esse esta está
        este eu foi isso lhe mas me na nas no nos o os ou para pela pelo por que são se ser seu seus sobre
        sua suas tem um uma""",
    "ro": """a acest această ai al ale am ar au ca că care ce cu cum dacă dar de despre din după ea ei el
        era este eu fi fost îi îl în la le lor lui o pe pentru prin sa să sau se său și şi sunt un unei
        unui va""",
    "ru": """а бы был была были было быть в во вы для до его ее её если же за и из или их к как ко которая
        которые который ли мы на над но о об он она они оно от по под при с со то у что чтобы эта эти это
        этот я""",
    "uk": """а або але би був була були було бути в ви від вона вони воно він для до є же з за зі і із її їх
        й його ми на над о по під при про та те у це цей ці ця чи що щоб я як яка який які якщо""",
    "zh": "与 之 了 于 从 以 其 及 吗 吧 呢 和 在 地 将 得 或 所 把 是 的 着 而 被 过 这 那",
}


@functools.cache
def function_words(lang: str | None) -> frozenset[str]:
    """The language's function words; none if it has no list."""
    return frozenset(_WORDS.get(base_language(lang), "").split())
