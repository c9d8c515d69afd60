"""The value(error) form."""

from math import floor, isfinite, log10


def with_error(value: float, error: float) -> str:
    """0.41620(12), 12.3(1.4) or 1.50(20)e-07."""
    if not (isfinite(value) and isfinite(error) and error > 1e-8 * abs(value)):
        return f"{value:.5g}"
    error = float(f"{error:.1e}")
    power = floor(log10(max(abs(value), error)))
    if not -4 <= power <= 4 or error >= 100:
        return f"{with_error(value / 10.0**power, error / 10.0**power)}e{power:+03d}"
    decimals = 1 - floor(log10(error))
    digits = f"{error:.1f}" if 1 <= error < 10 else f"{error * 10**decimals:.0f}"
    return f"{value:.{decimals}f}({digits})"


def with_short_error(value: float, error: float) -> str:
    """0.063(4) or 94.6(10), for tables: two digits of the error only if it begins with 1."""
    decimals = max(0, -floor(log10(error / 2)))
    return f"{value:.{decimals}f}({error * 10**decimals:.0f})"
