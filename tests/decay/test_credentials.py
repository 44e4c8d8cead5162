"""The detector of secrets, and the two engines that must not learn one. All secrets here are invented."""

import pytest

from webapp.decay import statements
from webapp.decay.credentials import MASK, mask
from webapp.experts import extraction

# Each secret stands between ‹ and ›.
SECRETS = [
    "I changed my password. I now use ‹Tr0ub4dor&3›.",
    "I changed my password. It is now ‹marmalade›.",
    "We use curl -u admin:‹s3cr3tpw› https://api.example/v1.",
    "We use deploy:‹s3cr3tpw›@db.example:5432.",
    "We use sshpass -p ‹tulip› ssh ann@host.example.",
    "We use redis-cli -h cache -a '‹tulip garden›' ping.",
    "I use mysql -u root -p‹Tulip›",
    "We use postgres://app:‹tul@ip›@db.example/main",
    "We use the feed at https://a.example/feed?access_token=‹tulip›",
    "Mein Passwort ist ‹Sonnenblume›.",
    "My social security number is ‹078-05-1120›.",
    "My password is ‹hunter2›.",
    "The Wi-Fi password for the cabin is ‹muddyboots› and the key is under the mat.",
    "My passphrase is ‹correct horse battery staple›.",
    "I always set DB_PASSWORD=‹tulip›",
    "- **Password:** `‹tulip›`",
    '{"user": "ann", "password": "‹tulip›"}',
    "| Host | Password |\n| --- | --- |\n| nas | ‹tulip› |",
    "My API key is ‹tulip›.",
    "I use the token ‹9f8a7b6c› for deploys.",
    "My PIN is ‹4821›.",
    "The admin signs in with password ‹Gannet-4471-rock›.",
    "Login for the router: admin, ‹Sunny4Day›",
    "creds bill:‹Spruce55!›",
    "net use Z: //nas/share /user:bill ‹tulip›",
    "My card is ‹4111 1111 1111 1111›.",
    "I always log in with ‹tulip22!›",
    "I use ‹sk-abc123› for the model.",
    "I use ‹ghp_" + "a" * 36 + "›",
    "I use ‹AKIA" + "EXAMPLE0EXAMPLE0›",
    "We use ‹" + "0123456789abcdef" * 2 + "-us12› for the newsletter.",
    "I use ‹q7Zp2Lx9Rt4Vb8Nm3Kd6Wf› for the gateway.",
    "I use ‹kTbWqzRMXAHEL/P4VNESD/aQxLmoEXAMPLEKEYab› for storage.",
    "We use https://hooks.slack.com/services/‹T0/B0/abcdef›",
    "-----BEGIN RSA PRIVATE " + "KEY-----\n‹MIIabcdefghijklmnop\nqrstuvwxyz›\n-----END RSA PRIVATE KEY-----",
    "Мой пароль от почты — ‹тюльпан›.",
    "我的密码是‹郁金香›。",
    "我用的API密钥是‹abc123def›。",
]
NO_SECRETS = [
    "User forgot her password last week.",
    "The password is stored in Vault.",
    "The password is too short.",
    "Password: required, minimum 12 characters.",
    "Set DB_PASSWORD=$VAULT_PW and API_KEY=<your-key> in .env.",
    "The password reset bug was fixed in commit 65f913c760b1869dac8de7239ed23746957b78dc.",
    "The context is 128000 tokens, and max_tokens=4096.",
    "The primary key is user_id.",
    "All 412 tests pass: 98% coverage.",
    "Clone git@example.org:team/app.git and run node:20@sha256:0123456789abcdef0123456789abcdef.",
    "密码保存在保险库里。",
    "Пароль хранится в менеджере.",
]
SAFE_TO_LEARN = [
    "I use a password manager.",
    "I use 1Password for logins.",
    "We decided to hash passwords with argon2id.",
    "I prefer Ed25519 keys.",
    "I use an API key for the gateway, and sk-learn in src/main/Python/Models/Training.",
    "We decided to pin Python 3.12.1 in CI.",
    "We use a token bucket, and the key is patience.",
    "I use AbstractSingletonProxyFactoryBean at https://wiki.example.org/lanternfish/runbook.",
    "We use the tenant 3f6c1a52-8d0e-4b7a-9c21-5e4d7a90b113.",
    "Я использую менеджер паролей.",
    "我使用密码管理器。",
]
IN_DOUBT = [
    "I use the password swordfish for the router.",
    "I use correct horse battery as my passphrase.",
    "I use the API key tulip.",
    "I use the token tulip for deploys.",
    "Я использую ключ API тюльпан.",
    "Я использую пароль тюльпан для почты.",
    "I use the password manager code Tulip42x.",
]


def learned(message):
    return statements.extract(message) + [fact.text for fact in extraction.extract(message)]


@pytest.mark.parametrize("marked", SECRETS)
def test_a_secret_is_masked_exactly_and_never_learned(marked):
    before, secret, after = marked.replace("›", "‹").split("‹")
    text = before + secret + after
    assert mask(text) == before + MASK + after
    assert not [memory for memory in learned(text) if secret in memory or MASK in memory]


@pytest.mark.parametrize("text", NO_SECRETS + SAFE_TO_LEARN)
def test_talk_about_secrets_is_not_one(text):
    assert mask(text) == text


@pytest.mark.parametrize("text", SAFE_TO_LEARN)
def test_such_talk_is_learned(text):
    assert statements.extract(text) == [text]


@pytest.mark.parametrize("text", IN_DOUBT)
def test_in_doubt_only_the_other_sentences_are_learned(text):
    tea = "I prefer green tea."
    assert learned(f"{tea} {text}") == learned(tea)
    assert len(learned(tea)) == 2  # Once by each engine.


@pytest.mark.parametrize(
    ("quotation", "masked"),
    [
        ("tulip-garden → rose", f"{MASK} → rose"),
        ("garden", MASK),
        ("“is tulip-gar…”", f"“is {MASK}…”"),
        ("tulips", "tulips"),
    ],
)
def test_a_quotation_is_masked_by_the_memory_that_it_quotes(quotation, masked):
    assert mask(quotation, "The password: `tulip-garden`") == masked


def test_every_code_of_a_list_is_masked():
    assert mask("Backup codes: 4410-9921, 7712-0034.") == f"Backup codes: {MASK}, {MASK}."
