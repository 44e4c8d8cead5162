"""The words with which people label a secret, and those that only describe one."""

from .keywords import STOP_WORDS

# kind: (stems, pattern). Compiling is slow, so a pattern is used only if the text has one of its stems.
LABELS = {
    "phrase": (
        "phrase words фраз 助记词",
        r"""pass\ ?phrase | (?:seed|recovery|mnemonic|wallet)[ _-](?:phrase|words) | сид-фраз\w+
        | (?:секретн|мнемоническ)\w+\ фраз\w+ | фраз\w+\ восстановления | 助记词""",
    ),
    "password": (
        "pass pw psk mdp senha wifi wi-fi kennwort contrase wachtwoord hasło парол кодовое"
        " 密 授权 口令 パス 비밀",
        r"""(?<!1)pass(?:words?|wd|code|wort) | (?<![a-z])(?:pwd?|psk|mdp|senha) | (?<=[a-z]_)pass
        | wi-?fi[ _-]?key | kennwort | mot\ de\ passe | contraseña | wachtwoord | hasło
        | парол[ьяюе]м? | кодовое\ слово | 密[码碼] | 授权码 | 口令 | パスワード | 비밀번호""",
    ),
    "api": ("key secret ключ", r"(?:api|secret|licen[cs]e|master)[ _-]?key | client[ _-]?secret | ключ\ api"),
    "login": (
        "log sign cred логин 登 账号",
        r"(?:log(?:ged)?|sign(?:ed)?)[ -]?(?:in|on) | creds | credentials? | логин | 登[录陆] | 账号",
    ),
    "number": (
        "pin puk ssn cv otp social code combination пин код 验证码",
        r"""(?<![a-z])(?:pin(?:[ -]?code)?|puk|ssn|cv[vc]2?|otp) | social\ security | my\ social
        | the\ (?:code|combination)(?=\ (?:to|for)\ )
        | (?:access|door|gate|alarm|security|backup|recovery|unlock|wi-?fi)\ codes?
        | (?<!\w)пин(?:-?код\w*)? | код\ (?:доступа|от|домофона) | 验证码""",
    ),
    "key": (
        "pass key clé clave token secret schlüssel ключ токен секрет 钥 鑰 令牌",
        r"""(?<![a-z])(?<!cache\ )(?<!idempotency.)(?:pass|keys?|clé|clave) | token | secret | schlüssel
        | (?<!\w)(?:ключ|токен|секрет)(?:а|ом)? | [密秘私][钥鑰] | 令牌""",
    ),
}
# What stands between a label and its value: perhaps what it is for, and then a sign or a verb.
LINK = r"""(?ix) (?:[_-](?:prod|dev|test|staging|old|new|\d+))? ["'`*_\])]{0,4}
    (?: \ (?:number|we|i|that|for|of|to|on|at|für|vom|von|du|de|del|pour|para|для|от|к|на)
        (?:\ [^\s:=,;]{1,40}(?<![.!?])){0,7}?
      | \ [а-яё]{3,20} | \ \([^)\n]{1,60}\) | [^\W\da-zа-яё_]{1,8}? )??
    (?: [\ \t*]{0,40}(?P<sign> =>? | > | :=? | ： | → | -> | \|)(?!/)
      | (?: \ [—–-] | 's | \ (?P<to>to|на)
          | \ (?:is|was|are|ist|war|lautet|est|es|era|é|это|теперь|был)(?:\ (?:now|still|just|jetzt))?
          | (?:\ (?:is|was|has\ been|got))?\ (?:changed|set|reset|updated|rotated)\ to )[:\ ]
      | 是[:：]? | 为 | 改成了? | は )
    [\ \t]*(?:\*\*\s)? (?:(?<!=)\n[\ \t]*(?![-*\#|]))?"""
IT_IS = (
    r"(?i)(?:\bit(?:'s| is)(?: now)?|\bthey are|\bnew one(?:'s| is|:)|\bi now use|\bes ist(?: jetzt)?"
    r"|das neue (?:ist|lautet)|теперь (?:он|это)|вот он:?|новый(?: —|:)|c'est(?: maintenant)?|ahora es) "
    r"|(?:新的|现在|就)是 ?"
)
# Followed by one of these, a label names a topic and not a secret, as in "password manager".
TOPICS = frozenset(
    """manager managers policy policies reset resets rotation hashing hash field generator authentication auth
    strength length rules bucket limit limits budget count usage refresh expiry pair store storage prompt
    location file login 管理 管理器 学 策略 重置""".split()
)
# Words that describe a secret and are not its value, as in "the password is wrong".
ORDINARY = STOP_WORDS | frozenset(
    """above below empty blank weak strong long short wrong correct incorrect invalid valid secure safe same
    different new old now never always only kept set sent held known unknown shown read put gone lost due
    ready fine good bad optional mandatory random unique private public secret sensitive case-sensitive via
    per none default whatever something simple complex hard easy written hidden forgotten given chosen taken
    see ask use one two both either again available unavailable necessary present absent somewhere elsewhere
    im nicht zu falsch abgelaufen sicher geheim leer neu obligatoria
    dans le la les un une trop pas en el muy demasiado
    неверный слабый сложный старый новый пустой слишком""".split()
)
ENDS_VALUE = STOP_WORDS | frozenset(
    "— – - # now lol btw haha though again today until since und et y".split()
)
ORDINARY_ENDINGS = tuple("ed ing ly ся ен ован азан дан исан ет ит é ée ada ado iert".split())
ORDINARY_HAN = tuple("在 不 由 通过 用 从 什么 否 必 加密 存 保存 错 空 随机 哪 多少 一个 每".split())
