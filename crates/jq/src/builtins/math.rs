//! C's mathematical functions.

use super::{Builtin, defined, of0, of2, of3};
use crate::exception::Result;
use crate::value::Value;

macro_rules! unary {
    ($name:literal, $function:expr) => {
        of0($name, |_, input| Ok($function(number(&input)?).into()))
    };
}

macro_rules! binary {
    ($name:literal, $function:expr) => {
        of2($name, |_, _, left, right| Ok($function(number(&left)?, number(&right)?).into()))
    };
}

pub const BUILTINS: &[Builtin] = &[
    of0("infinite", |_, _| Ok(f64::INFINITY.into())),
    of0("nan", |_, _| Ok(f64::NAN.into())),
    of0("isinfinite", |_, input| Ok(input.as_number().is_some_and(f64::is_infinite).into())),
    of0("isnan", |_, input| Ok(input.as_number().is_some_and(f64::is_nan).into())),
    of0("isnormal", |_, input| Ok(input.as_number().is_some_and(f64::is_normal).into())),
    of0("isfinite", |_, input| Ok(input.as_number().is_some_and(|number| !number.is_infinite()).into())),
    defined("finites", &[], "select(isfinite)"),
    defined("normals", &[], "select(isnormal)"),
    defined("abs", &[], "if . < 0 then -. end"),
    unary!("floor", f64::floor),
    unary!("ceil", f64::ceil),
    unary!("round", f64::round),
    unary!("trunc", f64::trunc),
    unary!("rint", f64::round_ties_even),
    unary!("nearbyint", f64::round_ties_even),
    unary!("fabs", f64::abs),
    unary!("sqrt", f64::sqrt),
    unary!("cbrt", f64::cbrt),
    unary!("exp", f64::exp),
    unary!("exp2", f64::exp2),
    unary!("exp10", |exponent| 10f64.powf(exponent)),
    unary!("expm1", f64::exp_m1),
    unary!("log", f64::ln),
    unary!("log2", f64::log2),
    unary!("log10", f64::log10),
    unary!("log1p", f64::ln_1p),
    unary!("sin", f64::sin),
    unary!("cos", f64::cos),
    unary!("tan", f64::tan),
    unary!("asin", f64::asin),
    unary!("acos", f64::acos),
    unary!("atan", f64::atan),
    unary!("sinh", f64::sinh),
    unary!("cosh", f64::cosh),
    unary!("tanh", f64::tanh),
    unary!("asinh", libm::asinh),
    unary!("acosh", libm::acosh),
    unary!("atanh", libm::atanh),
    unary!("erf", libm::erf),
    unary!("erfc", libm::erfc),
    unary!("gamma", libm::lgamma),
    unary!("lgamma", libm::lgamma),
    unary!("tgamma", libm::tgamma),
    unary!("j0", libm::j0),
    unary!("j1", libm::j1),
    unary!("y0", libm::y0),
    unary!("y1", libm::y1),
    unary!("significand", |number| libm::frexp(number).0 * 2.0),
    unary!("logb", binary_exponent),
    unary!("frexp", |number| pair(libm::frexp(number))),
    unary!("modf", |number| pair(libm::modf(number))),
    unary!("lgamma_r", |number| pair(libm::lgamma_r(number))),
    binary!("pow", f64::powf),
    binary!("atan2", f64::atan2),
    binary!("hypot", f64::hypot),
    binary!("copysign", f64::copysign),
    binary!("fmax", f64::max),
    binary!("fmin", f64::min),
    binary!("fdim", libm::fdim),
    binary!("fmod", libm::fmod),
    binary!("drem", libm::remainder),
    binary!("remainder", libm::remainder),
    binary!("nextafter", libm::nextafter),
    binary!("nexttoward", libm::nextafter),
    binary!("ldexp", scale),
    binary!("scalbln", scale),
    binary!("scalb", |number, exponent: f64| if exponent == exponent.trunc() {
        scale(number, exponent)
    } else {
        f64::NAN
    }),
    binary!("jn", |order, number| bessel(libm::jn, order, number)),
    binary!("yn", |order, number| bessel(libm::yn, order, number)),
    of3("fma", |_, _, [left, right, term]| Ok(number(&left)?.mul_add(number(&right)?, number(&term)?).into())),
];

fn number(value: &Value) -> Result<f64> {
    value.as_number().ok_or_else(|| value.complaint("number required"))
}

fn pair((first, second): (f64, impl Into<f64>)) -> Vec<Value> {
    vec![first.into(), second.into().into()]
}

fn binary_exponent(number: f64) -> f64 {
    if number == 0.0 || !number.is_finite() { number.abs().log2() } else { libm::ilogb(number).into() }
}

fn scale(number: f64, exponent: f64) -> f64 {
    libm::ldexp(number, exponent as i32)
}

/// It takes a step for each order and cannot be stopped, so a vast order gives NaN.
fn bessel(function: fn(i32, f64) -> f64, order: f64, number: f64) -> f64 {
    if order.abs() <= 1e6 { function(order as i32, number) } else { f64::NAN }
}
