//! A home's methods for the attachments that its volume stores.

use napi::bindgen_prelude::Unknown;
use napi_derive::napi;

use super::{HomeHandle, argument, start};
use crate::attachments::{self, Attachment};

#[napi]
impl HomeHandle {
    #[napi(catch_unwind)]
    pub fn put_attachment(&self, request: u32, attachment: Unknown, content: Unknown) {
        let arguments = Attachment::read(argument("attachment", attachment))
            .and_then(|attachment| Ok((attachment, argument("content", content).bytes()?)));
        start(&self.port, request, arguments, |(attachment, content), reply| {
            self.home.run(reply, move |home| attachments::put(home, &attachment, &content));
        });
    }

    #[napi(catch_unwind)]
    pub fn get_attachment(&self, request: u32, id: String) {
        self.home.run(self.port.reply(request), move |home| attachments::get(home, &id));
    }

    #[napi(catch_unwind)]
    pub fn list_attachments(&self, request: u32) {
        self.home.run(self.port.reply(request), attachments::list);
    }

    #[napi(catch_unwind)]
    pub fn delete_attachment(&self, request: u32, id: String) {
        self.home.run(self.port.reply(request), move |home| attachments::delete(home, &id));
    }
}
