//! The closures that call the author's methods. They name none of the author's types: rustc infers them, and reports
//! an unsupported one on the tokens of that type.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::instance::Instance;
use crate::model::{Method, Parameter};
use crate::runtime::Extent;

/// A variable that the user's code cannot see. A constant of the same name would capture it, hence the underscores.
pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

/// The variable, as an expression that errors underline at `at`.
fn located(name: &str, at: Extent) -> TokenStream {
    let variable = Ident::new(&format!("__{name}"), Span::mixed_site().located_at(at.0));
    variable.into_token_stream()
}

/// The expression, stretched so that errors underline all of `at`. rustc merges those that have one cause and one span.
pub fn stretched(expression: impl ToTokens, Extent(first, last): Extent) -> TokenStream {
    let (identity, argument) =
        (quote_spanned!(first=> ::core::convert::identity), quote_spanned!(last=> (#expression)));
    quote!(#identity #argument)
}

/// A pattern of nested pairs, and the expressions that hand each on through `gate`.
pub struct Unpacked {
    pub pattern: TokenStream,
    arguments: Vec<TokenStream>,
}

impl Instance<'_> {
    pub fn unpack(&self, parameters: &[Parameter<'_>], gate: &str) -> Unpacked {
        let names: Vec<String> = (0..parameters.len()).map(|position| format!("argument{position}")).collect();
        let pattern =
            names.iter().rev().map(|name| local(name)).fold(quote!(()), |later, name| quote!((#name, #later)));
        let argument = |(name, parameter): (&String, &Parameter<'_>)| {
            let element = parameter.element().filter(|_| gate == "slice");
            let at = element.map_or_else(|| parameter.extent(), Extent::of);
            let borrow = element.map(|_| quote_spanned!(at.0=> &*));
            let value = self.rt.call(at, gate, stretched(local(name), at));
            quote!(#borrow #value)
        };
        Unpacked { pattern, arguments: names.iter().zip(parameters).map(argument).collect() }
    }

    /// Calls a method with the context, if it takes `&self`, then `variables` for its first parameters, then `more`.
    pub fn invoke(&self, method: &Method<'_>, variables: &[&str], more: &[TokenStream]) -> TokenStream {
        let context = method.signature.receiver().map(|_| local("context").into_token_stream());
        let variables =
            variables.iter().zip(&method.parameters).map(|(name, parameter)| located(name, parameter.extent()));
        let mut arguments: Vec<TokenStream> = variables.chain(more.iter().cloned()).collect();
        for scratch in &method.scratches {
            let lent = self.rt.call(scratch.extent(), "scratch", stretched(local("context"), scratch.extent()));
            arguments.insert(scratch.position, quote_spanned!(scratch.extent().1=> #lent.get()));
        }
        let (path, arguments) = (self.path(method), context.into_iter().chain(arguments));
        let wait = method.signature.asyncness.map(|token| quote_spanned!(token.span=> .await));
        quote_spanned!(method.ident().span()=> #path(#(#arguments),*) #wait)
    }

    /// The call, with its result placed so that an error about it underlines the return type.
    fn result_of(
        &self,
        method: &Method<'_>,
        call: TokenStream,
        wrap: impl FnOnce(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let result = local("result");
        let wrapped = wrap(stretched(&result, method.result()));
        quote!(match #call { #result => #wrapped })
    }

    /// A method that gives a `ty`, or a `Result` of one.
    pub fn outcome(&self, method: &Method<'_>, ty: TokenStream, call: TokenStream) -> TokenStream {
        self.result_of(method, call, |result| {
            self.rt.call(method.result(), "done", quote!(::core::marker::PhantomData::<#ty>, #result))
        })
    }

    /// `new`, on nested pairs of constants.
    pub fn constructor(&self, new: &Method<'_>) -> TokenStream {
        let Unpacked { pattern, arguments } = self.unpack(&new.parameters, "constant");
        let body = self.outcome(new, self.self_type.to_token_stream(), self.invoke(new, &[], &arguments));
        quote!(|#pattern| #body)
    }

    /// `eval` or `finish`, which returns its result or writes it to the builder.
    pub fn producer(&self, method: &Method<'_>, variables: &[&str], unpacked: Option<&Unpacked>) -> TokenStream {
        let (rt, mut arguments) = (self.rt, unpacked.map_or_else(Vec::new, |unpacked| unpacked.arguments.clone()));
        let Some(writer) = method.split_writer().1 else {
            return self.result_of(method, self.invoke(method, variables, &arguments), |result| {
                rt.call(method.result(), "returned", result)
            });
        };
        let (builder, marker) = (local("builder"), local("writer"));
        arguments.push(rt.call(writer.extent(), "writer", quote!(#builder, &#marker)));
        let call = self.invoke(method, variables, &arguments);
        let written =
            self.result_of(method, call, |status| rt.call(method.result(), "written", quote!(#status, #marker)));
        quote!({
            let #marker = ::core::marker::PhantomData;
            #written
        })
    }

    /// The `eval` of a table function or of a batch function, whose result goes through `gate`.
    pub fn rows(&self, eval: &Method<'_>, unpacked: &Unpacked, gate: &str) -> TokenStream {
        self.result_of(eval, self.invoke(eval, &[], &unpacked.arguments), |result| {
            self.rt.call(eval.result(), gate, result)
        })
    }

    /// `update` or `retract`: the pattern of its arguments, and its body.
    pub fn step(&self, method: &Method<'_>) -> (TokenStream, TokenStream) {
        let Unpacked { pattern, arguments } = self.unpack(method.parameters.get(1..).unwrap_or_default(), "arg");
        (pattern, self.outcome(method, quote!(()), self.invoke(method, &["state"], &arguments)))
    }

    /// The type that the method `output` or `partial` computes, if there is one.
    pub fn computed(&self, role: &str) -> TokenStream {
        let Some(method) = self.model.method(role) else { return quote!(::core::option::Option::None) };
        let (context, describes) = (local("context"), self.rt.path(method.result(), "OutputType"));
        let field = self.result_of(method, self.invoke(method, &[], &[]), |result| quote!(#describes::field(#result)));
        quote!({
            let #context = &#context;
            ::core::option::Option::Some(#field?)
        })
    }
}
