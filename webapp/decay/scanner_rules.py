"""The patterns of detect-secrets for vendors' keys. The plugin's installer replaces this with a copy."""

# IP addresses are not secrets. secret_patterns.py finds the other two kinds, with more exact spans.
_LEFT_OUT = ("IPPublicDetector", "BasicAuthDetector", "PrivateKeyDetector")


def rules() -> list[tuple[str, int]]:
    """Each pattern with its flags."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    plugins: dict[str, type] = get_mapping_from_secret_type_to_class()
    return [
        (pattern.pattern, pattern.flags)
        for _, plugin in sorted(plugins.items())
        if issubclass(plugin, RegexBasedDetector) and plugin.__name__ not in _LEFT_OUT
        for pattern in plugin().denylist
    ]
