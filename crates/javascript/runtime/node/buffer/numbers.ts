// Buffer's `readUInt32LE`, `writeDoubleBE` and their kin.
import { checkInteger, codedError, outOfRange } from "../../core/errors";

type Numeric = number | bigint;
type Methods = Record<string, (this: Uint8Array, ...args: never[]) => Numeric>;

function viewAt(bytes: Uint8Array, offset: number, size: number): DataView {
  if (bytes.length < size) {
    throw codedError(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", "Attempt to access memory outside buffer bounds");
  }
  if (!(offset >= 0 && offset <= bytes.length - size))
    throw outOfRange("offset", `>= 0 and <= ${bytes.length - size}`, offset);
  return new DataView(bytes.buffer, bytes.byteOffset + offset, size);
}

function checkRange(value: Numeric, size: number, isSigned: boolean): void {
  const span = 1n << BigInt(size * 8);
  const least = isSigned ? -span / 2n : 0n;
  const most = least + span - 1n;
  if (value < least || value > most) throw outOfRange("value", `>= ${least} and <= ${most}`, value);
}

/** `type` is DataView's name for it, such as "Uint16". */
function fixedSize(name: string, type: string, isLittleEndian: boolean): Methods {
  const size = Number(type.replace(/\D+/, "")) / 8;
  const get = Reflect.get(DataView.prototype, `get${type}`);
  const set = Reflect.get(DataView.prototype, `set${type}`);
  return {
    [`read${name}`](offset = 0) {
      return get.call(viewAt(this, offset, size), 0, isLittleEndian);
    },
    [`write${name}`](value: Numeric, offset = 0) {
      if (!type.startsWith("Float")) checkRange(value, size, !type.includes("Uint"));
      set.call(viewAt(this, offset, size), 0, value, isLittleEndian);
      return offset + size;
    },
  };
}

function anySize(name: string, isSigned: boolean, isLittleEndian: boolean): Methods {
  const place = (index: number, size: number) => (isLittleEndian ? index : size - 1 - index);
  return {
    [`read${name}`](offset: number, size: number) {
      checkInteger("byteLength", size, 1, 6);
      const view = viewAt(this, offset, size);
      let value = 0;
      for (let index = 0; index < size; index++) value += view.getUint8(place(index, size)) * 256 ** index;
      return isSigned && value >= 256 ** size / 2 ? value - 256 ** size : value;
    },
    [`write${name}`](value: number, offset: number, size: number) {
      checkInteger("byteLength", size, 1, 6);
      checkRange(value, size, isSigned);
      const view = viewAt(this, offset, size);
      for (let index = 0; index < size; index++) view.setUint8(place(index, size), Math.floor(value / 256 ** index));
      return offset + size;
    },
  };
}

export const numberMethods: Methods = {};
for (const name of ["Int8", "UInt8", "Uint8"]) {
  Object.assign(numberMethods, fixedSize(name, name.replace("UI", "Ui"), false));
}
for (const order of ["LE", "BE"]) {
  const isLittleEndian = order === "LE";
  const add = (name: string, type: string) =>
    Object.assign(numberMethods, fixedSize(name + order, type, isLittleEndian));
  add("Float", "Float32");
  add("Double", "Float64");
  for (const kind of ["Int", "UInt", "Uint"]) {
    for (const name of [`${kind}16`, `${kind}32`, `Big${kind}64`]) add(name, name.replace("UI", "Ui"));
    Object.assign(numberMethods, anySize(kind + order, kind === "Int", isLittleEndian));
  }
}
