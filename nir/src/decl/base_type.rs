//! The scalar types of memory.

numbered_enum! {
    /// A scalar type. Variables have these; SSA values have only a size.
    pub enum BaseType {
        Bool = 1 "bool",
        Int8 = 2 "int8_t",
        Int16 = 3 "int16_t",
        Int32 = 4 "int",
        Int64 = 5 "int64_t",
        Uint8 = 6 "uint8_t",
        Uint16 = 7 "uint16_t",
        Uint32 = 8 "uint",
        Uint64 = 9 "uint64_t",
        Float16 = 10 "float16_t",
        Float32 = 11 "float",
        Float64 = 12 "double",
        BFloat16 = 13 "bfloat16_t",
        FloatE4M3 = 14 "floate4m3_t",
        FloatE5M2 = 15 "floate5m2_t",
    }
}

impl BaseType {
    /// The size of a value of this type: 1 for a Boolean, else 8, 16, 32 or 64.
    #[inline]
    pub const fn bit_size(self) -> u8 {
        const BY_NUMBER: [u8; 16] = [0, 1, 8, 16, 32, 64, 8, 16, 32, 64, 16, 32, 64, 16, 8, 8];
        BY_NUMBER[self as usize]
    }

    /// Whether this is an integer of either sign.
    #[inline]
    pub const fn is_integer(self) -> bool {
        self.is_signed() || matches!(self, Self::Uint8 | Self::Uint16 | Self::Uint32 | Self::Uint64)
    }

    /// Whether this is a signed integer.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Int8 | Self::Int16 | Self::Int32 | Self::Int64)
    }

    /// Whether this is a floating-point type of any encoding.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(
            self,
            Self::Float16
                | Self::Float32
                | Self::Float64
                | Self::BFloat16
                | Self::FloatE4M3
                | Self::FloatE5M2
        )
    }

    /// The signed integer of this size.
    #[inline]
    pub const fn int(bit_size: u8) -> Option<Self> {
        Self::sized([Self::Int8, Self::Int16, Self::Int32, Self::Int64], bit_size)
    }

    /// The unsigned integer of this size.
    #[inline]
    pub const fn uint(bit_size: u8) -> Option<Self> {
        Self::sized([Self::Uint8, Self::Uint16, Self::Uint32, Self::Uint64], bit_size)
    }

    /// The IEEE 754 type of this size.
    #[inline]
    pub const fn float(bit_size: u8) -> Option<Self> {
        match bit_size {
            16 => Some(Self::Float16),
            32 => Some(Self::Float32),
            64 => Some(Self::Float64),
            _ => None,
        }
    }

    /// Picks among the types of 8, 16, 32 and 64 bits.
    #[inline]
    const fn sized(types: [Self; 4], bit_size: u8) -> Option<Self> {
        match bit_size {
            8 | 16 | 32 | 64 => Some(types[(bit_size / 8).ilog2() as usize]),
            _ => None,
        }
    }
}
