# Runs NAME.test.ts as editors.NAME, with an editor of scripts/with-editor.
function(gpulsp_add_editor_test name editor)
  add_test(NAME editors.${name}
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/with-editor ${editor}
            --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.ts)
  set_tests_properties(editors.${name} PROPERTIES
    ENVIRONMENT GPULSP_SERVER=$<TARGET_FILE:mlir-gpu-lsp>
    SKIP_RETURN_CODE 77)
  # VS Code keeps two cores busy, and loses clicks when it has less.
  if(editor STREQUAL vscode)
    set_tests_properties(editors.${name} PROPERTIES COST 100 PROCESSORS 2)
  endif()
endfunction()

foreach(name grammars manifest paths)
  gpulsp_add_editor_test(${name} none)
endforeach()
foreach(name vscode vscode-setup vscode-tutorial)
  gpulsp_add_editor_test(${name} vscode)
endforeach()
foreach(name neovim helix emacs)
  gpulsp_add_editor_test(${name} ${name})
endforeach()
