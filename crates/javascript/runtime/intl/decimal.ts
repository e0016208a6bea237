// Rounds a number as it is written, not as it is stored, so that 1.005 goes up.

export class Decimal {
  /** The value is `digits` times ten to the `exponent`, and is never negative. */
  private constructor(
    private readonly digits: bigint,
    private readonly exponent: number,
  ) {}

  static of(value: number | bigint): Decimal {
    const [, whole = "0", fraction = "", exponent = 0] = /(\d+)(?:\.(\d+))?(?:e(.+))?/.exec(String(value)) ?? [];
    return new Decimal(BigInt(whole + fraction), Number(exponent) - fraction.length);
  }

  get isZero(): boolean {
    return this.digits === 0n;
  }

  /** How many digits come before the point. It is 0 for 0.1, and -1 for 0.01. */
  get magnitude(): number {
    return this.isZero ? 1 : String(this.digits).length + this.exponent;
  }

  shifted(places: number): Decimal {
    return new Decimal(this.digits, this.exponent + places);
  }

  /** Halves go away from zero. */
  rounded(fractionDigits: number): Decimal {
    const dropped = -fractionDigits - this.exponent;
    if (dropped <= 0) return this;
    const unit = 10n ** BigInt(dropped);
    return new Decimal((this.digits + unit / 2n) / unit, -fractionDigits);
  }

  /** The fraction has no zeros at its end. */
  split(): [whole: string, fraction: string] {
    if (this.exponent >= 0) return [String(this.digits * 10n ** BigInt(this.exponent)), ""];
    const text = String(this.digits).padStart(1 - this.exponent, "0");
    return [text.slice(0, this.exponent), text.slice(this.exponent).replace(/0+$/, "")];
  }
}
